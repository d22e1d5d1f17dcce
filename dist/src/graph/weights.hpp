#pragma once

#include <optional>
#include <string>

#include "operators/local_graph.hpp"
#include "skerry/detail/degrees.hpp"
#include "skerry/detail/parallel.hpp"

namespace skerry::detail {

/// Collective. Describes an edge with a weight of some kind, if there is one.
std::optional<std::string> find_weight(const LocalGraph& graph, const IdTable& ids,
                                       bool (*is_of_kind)(double), Loops loops = Loops::counted);

/// Of the finite weights other than 0, by their sizes.
struct WeightRange {
  double lightest;
  double heaviest;
  bool is_plain = true;  ///< Whether no weight at all is negative or NaN.
};

/// Collective. Without any such weights, both are 1.
WeightRange weight_range(const LocalGraph& graph);

/// Collective. Throws an Error that names an edge whose weight no path can have. Returns one that
/// is negative, if any, as "the edge from 3 to 5 has the weight -1".
std::optional<std::string> require_path_weights(const Graph& graph, const LocalGraph& local,
                                                const WeightRange& range, bool single_precision);

/// Collective. Whether all are whole numbers, so that sums that are not too large are exact.
bool has_whole_weights(const LocalGraph& graph);

/// Whether a sum of about this size is beyond a type of reals, or might round to beyond it.
inline bool may_overflow(double size, Type type) {
  return size >= 0.99 * (type == Type::f32 ? std::numeric_limits<float>::max()
                                           : std::numeric_limits<double>::max());
}

/// Collective. Throws an Error that names a vertex whose distance has overflowed, and so is
/// infinite although a path leads there. The `owned` distances are by position.
void require_finite_distances(const LocalGraph& graph, const IdTable& ids,
                              std::span<const double> owned, Type type);

/// Collective. A width at which few vertices of a bucket shorten each other's paths.
double choose_bucket_width(const LocalGraph& graph);

struct DistanceScales {
  double bucket_width;
  std::optional<double> reach;  ///< As in a Cutoff.
};

/// Collective. That width and a reach, from one look at the degrees.
DistanceScales choose_scales(const LocalGraph& graph);

/// Gives each edge the `weight(vertex, neighbor, old)` of its row, as a T. The old weights must be
/// doubles; a missing one is 1.
template <class T, class Weight>
Adjacency reweighed(Adjacency edges, int threads, Weight weight) {
  for (Panel& panel : edges.panels) {
    const Rows rows = panel.rows();
    const double* old = as<double>(panel.values);
    Buffer<T> weights(rows.entries());
    parallel_chunks(threads, rows.height(), 256, [&](std::size_t begin, std::size_t end) {
      for (std::size_t row = begin; row < end; ++row) {
        for (LocalIndex at = rows.offsets[row]; at < rows.offsets[row + 1]; ++at)
          weights[at] =
              weight(panel.first_row + row, rows.columns[at], old != nullptr ? old[at] : 1);
      }
    });
    panel.own_values = std::move(weights).template as<std::byte>();
    panel.values = panel.own_values.data();
  }
  edges.weight_type = type_of<T>;
  return edges;
}

}  // namespace skerry::detail
