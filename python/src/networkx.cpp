// What only the NetworkX backend needs: reading its dicts, and sums over the distances of all
// pairs.

#include <cmath>

#include "array.hpp"
#include "network.hpp"
#include "skerry/all_pairs.hpp"
#include "skerry/betweenness.hpp"

namespace skerry::python {
namespace {

[[noreturn]] void decline(const char* reason) {
  PyErr_SetString(PyExc_NotImplementedError, reason);
  throw nb::python_error();
}

void require_dict(PyObject* object) {
  if (!PyDict_Check(object)) decline("the graph is not made of dicts");
}

// Null if the key is missing.
PyObject* find(nb::handle dict, nb::handle key) {
  require_dict(dict.ptr());
  PyObject* found = PyDict_GetItemWithError(dict.ptr(), key.ptr());
  if (found == nullptr && PyErr_Occurred() != nullptr) throw nb::python_error();
  return found;
}

// The nodes' indices. Most graphs have small ints for nodes, which an array finds sooner.
class NodeIndex {
 public:
  explicit NodeIndex(const nb::dict& indices) : indices_(indices), of_int_(2 * indices.size(), -1) {
    for (const auto& [node, index] : indices) {
      if (std::int32_t* slot = slot_of(node)) *slot = nb::cast<std::int32_t>(index);
    }
  }

  std::int32_t operator()(nb::handle node) {
    if (const std::int32_t* slot = slot_of(node); slot != nullptr && *slot >= 0) return *slot;
    PyObject* index = find(indices_, node);
    if (index == nullptr) decline("an edge leads to no node");
    return nb::cast<std::int32_t>(nb::handle(index));
  }

 private:
  std::int32_t* slot_of(nb::handle node) {
    if (!PyLong_CheckExact(node.ptr())) return nullptr;
    int overflow = 0;
    const auto number = static_cast<std::size_t>(PyLong_AsLongAndOverflow(node.ptr(), &overflow));
    return number < of_int_.size() ? &of_int_[number] : nullptr;
  }

  nb::handle indices_;
  std::vector<std::int32_t> of_int_;
};

struct Neighbor {
  std::int32_t source;
  PyObject* node;
  PyObject* data;
};

// Python's objects lie all over the memory, so those of many edges are fetched before any is read.
template <class Visit>
void for_each_edge(const nb::dict& adjacency, Visit visit) {
  constexpr std::size_t batch_size = 256;
  std::vector<Neighbor> batch;
  std::vector<nb::object> held;  // A node's own code may change the dicts.
  const auto flush = [&] {
    for (const Neighbor& edge : batch) {
      held.push_back(nb::borrow(edge.node));
      held.push_back(nb::borrow(edge.data));
    }
    for (const Neighbor& edge : batch) visit(edge);
    batch.clear();
    held.clear();
  };
  Neighbor edge{};
  PyObject* neighbors = nullptr;
  for (Py_ssize_t row = 0; PyDict_Next(adjacency.ptr(), &row, nullptr, &neighbors); ++edge.source) {
    require_dict(neighbors);
    for (Py_ssize_t at = 0; PyDict_Next(neighbors, &at, &edge.node, &edge.data);) {
      __builtin_prefetch(edge.node);
      __builtin_prefetch(edge.data);
      batch.push_back(edge);
    }
    if (batch.size() >= batch_size) flush();
  }
  flush();
}

// The sources, the targets and any weights in the order of `G.edges`, and whether those are ints.
std::tuple<Array, Array, std::optional<Array>, bool> read_adjacency(
    const nb::dict& adjacency, const nb::dict& indices, bool undirected,
    const std::optional<nb::object>& attribute) {
  const Presence presence;  // A node's own code may let go of the GIL.
  NodeIndex index_of(indices);
  std::vector<std::int32_t> sources;
  std::vector<std::int32_t> targets;
  std::vector<double> weights;  // Those that are missing are 1.
  bool are_whole = true;
  for_each_edge(adjacency, [&](const Neighbor& edge) {
    const std::int32_t target = index_of(edge.node);
    if (undirected && target < edge.source) return;
    sources.push_back(edge.source);
    targets.push_back(target);
    if (!attribute) return;
    require_dict(edge.data);
    if (PyDict_GET_SIZE(edge.data) == 0) return;
    const nb::object weight = nb::borrow(find(edge.data, *attribute));
    if (!weight.is_valid()) return;
    const bool is_real = PyFloat_Check(weight.ptr());
    if (!is_real && PyIndex_Check(weight.ptr()) == 0) decline("a weight is no int or float");
    are_whole &= !is_real;
    weights.resize(targets.size(), 1);
    weights.back() = PyFloat_AsDouble(weight.ptr());
    if (PyErr_Occurred() != nullptr || !std::isfinite(weights.back()))
      decline("a weight is not finite");
  });
  if (!weights.empty()) weights.resize(targets.size(), 1);
  return {Array::of(std::move(sources)), Array::of(std::move(targets)),
          weights.empty() ? std::nullopt : std::optional(Array::of(std::move(weights))), are_whole};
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

// Those that betweenness searches from with this sample and seed.
Array drawn_sources(Network& network, Index sample, std::int64_t seed) {
  const Layout layout(network, {},
                      {.algorithm = "draw", .operators = Betweenness::operators(1, false)});
  return Array::of(Betweenness(layout.graph(), {sample, seed}).sources());
}

}  // namespace

void bind_networkx(nb::module_& module) {
  module.def("read_adjacency", read_adjacency);
  module.def("drawn_sources", drawn_sources, Released());
  module.def("measure_reach", measure_reach, Released());
}

}  // namespace skerry::python
