// What only the NetworkX backend needs: reading its dicts, and sums over the distances of all
// pairs.

#include <cmath>

#include "array.hpp"
#include "network.hpp"
#include "skerry/all_pairs.hpp"

namespace skerry::python {
namespace {

[[noreturn]] void decline(const char* reason) {
  PyErr_SetString(PyExc_NotImplementedError, reason);
  throw nb::python_error();
}

// Null if the key is missing.
PyObject* find(nb::handle dict, nb::handle key) {
  if (!PyDict_Check(dict.ptr())) decline("the graph is not made of dicts");
  PyObject* found = PyDict_GetItemWithError(dict.ptr(), key.ptr());
  if (found == nullptr && PyErr_Occurred() != nullptr) throw nb::python_error();
  return found;
}

// Holds each item while it is visited, since a key's own code may change the dict.
template <class Visit>
void for_each_item(nb::handle dict, Visit visit) {
  if (!PyDict_Check(dict.ptr())) decline("the graph is not made of dicts");
  PyObject* key = nullptr;
  PyObject* value = nullptr;
  for (Py_ssize_t at = 0; PyDict_Next(dict.ptr(), &at, &key, &value) != 0;)
    visit(nb::borrow(key), nb::borrow(value));
}

class Rows {
 public:
  void add(std::int32_t target) { targets_.push_back(target); }
  void end_row() { ends_.push_back(std::ssize(targets_)); }

  /// Of the last edge. Those that get none weigh 1.
  void weigh(const nb::object& weight) {
    const bool is_real = PyFloat_Check(weight.ptr());
    if (!is_real && PyIndex_Check(weight.ptr()) == 0) decline("a weight is no int or float");
    const double value = PyFloat_AsDouble(weight.ptr());
    if (PyErr_Occurred() != nullptr || !std::isfinite(value)) decline("a weight is not finite");
    are_whole_ &= !is_real;
    weights_.resize(targets_.size() - 1, 1);
    weights_.push_back(value);
  }

  std::tuple<Array, Array, std::optional<Array>, bool> arrays() && {
    std::optional<Array> weights;
    if (!weights_.empty()) {
      weights_.resize(targets_.size(), 1);
      weights = Array::of(std::move(weights_));
    }
    return {Array::of(std::move(ends_)), Array::of(std::move(targets_)), weights, are_whole_};
  }

 private:
  std::vector<Index> ends_{0};
  std::vector<std::int32_t> targets_;
  std::vector<double> weights_;
  bool are_whole_ = true;
};

// CSR arrays in the order of `G.edges`, and whether the weights are ints.
auto read_adjacency(const nb::dict& adjacency, const nb::dict& indices, bool undirected,
                    const std::optional<nb::object>& attribute) {
  Rows rows;
  std::int32_t source = 0;
  for_each_item(adjacency, [&](const nb::object&, const nb::object& neighbors) {
    for_each_item(neighbors, [&](const nb::object& neighbor, const nb::object& data) {
      PyObject* index = find(indices, neighbor);
      if (index == nullptr) decline("an edge leads to no node");
      const auto target = nb::cast<std::int32_t>(nb::handle(index));
      if (undirected && target < source) return;
      rows.add(target);
      if (PyObject* weight = attribute ? find(data, *attribute) : nullptr)
        rows.weigh(nb::borrow(weight));
    });
    rows.end_row();
    ++source;
  });
  return std::move(rows).arrays();
}

struct Reach {
  double vertices = 0;
  double sum = 0;
  double farthest = 0;
  double reciprocals = 0;
};

Reach reach_of(const DistanceRows& rows, std::size_t row) {
  Reach reach;
  for (Index target = 0; target < rows.vertices; ++target) {
    const double distance = rows.distance(row, target);
    if (std::isinf(distance)) continue;
    reach.vertices += 1;
    reach.sum += distance;
    reach.farthest = std::max(reach.farthest, distance);
    reach.reciprocals += distance == 0 ? 0 : 1 / distance;
  }
  return reach;
}

// The four figures of a Reach for each source, without ever holding all distances.
Array measure_reach(Network& network) {
  const Layout layout(network, {.variant = "sssp"},
                      {.algorithm = "apsp", .kernel = Kernel::apsp, .weights = true});
  Buffer<Reach> all(static_cast<std::size_t>(network.edges.rows));
  AllPairs(layout.graph()).stream([&](const DistanceRows& rows) {
#pragma omp parallel for num_threads(layout.graph().grid().threads())
    for (std::size_t row = 0; row < rows.sources.size(); ++row)
      all[static_cast<std::size_t>(rows.sources[row])] = reach_of(rows, row);
  });
  return Array::of(std::move(all).as<double>());
}

}  // namespace

void bind_networkx(nb::module_& module) {
  module.def("read_adjacency", read_adjacency);
  module.def("measure_reach", measure_reach, Released());
}

}  // namespace skerry::python
