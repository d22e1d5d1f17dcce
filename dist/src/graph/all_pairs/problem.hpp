#pragma once

#include "graph/weights.hpp"
#include "operators/engine.hpp"
#include "skerry/all_pairs.hpp"
#include "skerry/detail/all_pairs_kernels.hpp"

namespace skerry::detail {

/// Calls `work(T{})` with the real type.
template <class Work>
auto with_real(Type type, Work&& work) {
  return type == Type::f32 ? work(float{}) : work(double{});
}

/// What all variants start from: a graph whose weights are shifted by Johnson's potentials, so that
/// none is negative and the shortest paths stay the same.
struct PairProblem {
  SharedEngine engine;
  const LocalGraph& graph;
  Type type;
  Buffer<double> potentials{};  ///< Of all vertices by index; empty if no weight is negative.

  const Grid& grid() const { return graph.grid(); }
  std::size_t size() const { return to_size(graph.partition().size()); }

  /// Of an edge between two local vertices.
  double shifted(std::size_t from, std::size_t to, double weight) const {
    if (potentials.empty()) return weight;
    const Buffer<Index>& indices = graph.vertices().indices;
    return std::max(weight + potentials[to_size(indices[from])] - potentials[to_size(indices[to])],
                    0.0);
  }

  /// The rank that gets a row of the result. It lies in the grid row that has the row's tiles.
  int owner_of(Index source) const {
    const GridShape shape = grid().shape();
    return grid().rank_at(static_cast<int>(source / Index{tile_side} % shape.rows),
                          static_cast<int>(source % shape.columns));
  }
};

/// Where the row of one of `rows.sources` starts, in values.
inline std::size_t start_of(const DistanceRows& rows, Index source) {
  return to_size(std::ranges::lower_bound(rows.sources, source) - rows.sources.begin()) *
         to_size(rows.vertices);
}

}  // namespace skerry::detail
