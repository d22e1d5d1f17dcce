#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "skerry/vertex_values.hpp"

namespace skerry {

/// What a breadth-first search found and what it cost, over all ranks.
struct BfsSummary {
  Index reached = 0;
  Index depth = 0;  ///< The highest level.
  std::uint64_t edges_examined = 0;
  Traffic sent{};
};

/// This rank's part of the result of a search, by position. It spells vertices as the search was
/// given its source: by `Index`, by `VertexId`, or by name in a `std::string`.
template <class Spelling = Index>
struct SearchTree {
  /// In indices each is a result by vertex, and else a plain copy.
  template <class T>
  using Column = std::conditional_t<std::same_as<Spelling, Index>, VertexValues<T>, std::vector<T>>;

  Partition partition;
  Spelling source;

  /// The source is its own parent. A vertex that was not reached has `unreached`, or an empty name.
  Column<Spelling> parents;
  /// Of a breadth-first search that has kept them, and else empty. They may be `unreached` too.
  Column<Index> levels;
  /// Of shortest paths, and else empty. They are infinite where there is no path.
  Column<double> distances;

  /// This rank's, ascending. Empty for indices, which the partition has.
  std::vector<Spelling> vertices{};

  BfsSummary summary{};           ///< From `bfs`.
  bool single_precision = false;  ///< Whether the distances were found in it.
};

/// Collective. The same tree in ids, which is an Error if the vertices have names; or in names.
SearchTree<VertexId> in_ids(const SearchTree<>& tree);
SearchTree<std::string> in_names(const SearchTree<>& tree);

}  // namespace skerry
