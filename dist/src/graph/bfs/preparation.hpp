#pragma once

#include <vector>

#include "skerry/bfs.hpp"
#include "skerry/detail/bfs_graph.hpp"

namespace skerry::detail {

/// What a rank works out once, for all searches of a graph.
struct PreparedBfs {
  BfsGraph graph;
  /// For each rank of the grid column, a bitmap of the own places whose edges it stores, or an
  /// empty one if there are none. Only for a lockstep search.
  std::vector<Buffer<Word>> wanted_by;
  /// The most discoveries that the grid row can send here at once.
  std::size_t arrivals = 0;
};

/// Collective.
PreparedBfs prepare_bfs(const Graph& graph, BfsVariant variant, bool wide_labels);

/// How many of a pattern's stored rows lie in each piece, with none for the own piece.
std::vector<std::size_t> stored_elsewhere(const Pattern& pattern, int own_piece);

}  // namespace skerry::detail
