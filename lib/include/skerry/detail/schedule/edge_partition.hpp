#pragma once

#include <vector>

#include "skerry/detail/submatrix.hpp"
#include "skerry/plan.hpp"

// The entries of x and y are the vertices of a graph, and those of the matrix are its edges.
namespace skerry::detail {

/// A node of the bisection tree, which lies in preorder: its first half is the next node.
struct Bisection {
  Extent parts;                 ///< Its leaves, numbered from the left.
  std::size_t second_half = 0;  ///< 0 in a leaf.
  int height = 0;
};

struct EdgePartition {
  std::vector<Bisection> tree;
  Buffer<LocalIndex> part_of;  ///< By entry.

  std::size_t parts() const { return tree.front().parts.count; }
};

/// Bisects the entries until no part touches more than `capacity` entries of x and y, which must be
/// at least 2. The rows' offsets start at 0.
EdgePartition partition_edges(const Rows& rows, std::size_t capacity, Partitioner partitioner,
                              int threads);

/// Throws an Error if this build lacks it.
void require_partitioner(Partitioner partitioner);

}  // namespace skerry::detail
