#pragma once

#include <string>
#include <vector>

#include "skerry/entries.hpp"
#include "skerry/partition.hpp"
#include "skerry/plan.hpp"

namespace skerry::test {

/// A whole small graph, which every rank holds.
struct PlainGraph {
  std::string name;
  Index vertices;
  bool directed;
  std::vector<Tuple> edges;
};

PlainGraph generated(const std::string& spec);
PlainGraph star(Index vertices, Index centre);
PlainGraph path(Index vertices, bool directed);

/// Deals the edges over all ranks but the first, which so holds nothing unless it is alone.
Entries deal(const Context& context, const PlainGraph& graph);

/// The serial reference: each vertex's level, and its smallest possible parent.
struct PlainTree {
  std::vector<Index> levels;
  std::vector<Index> parents;
};
PlainTree serial_bfs(const PlainGraph& graph, Index source);

/// Every R × C with so many ranks.
std::vector<GridShape> all_grids(int ranks);
/// Those to sweep on a device: all, but for OpenCL beyond four ranks just the squarest, unless
/// `scripts/test --all` is running.
std::vector<GridShape> grids_to_sweep(int ranks, DeviceKind device);

/// The CPU, and OpenCL if the build has it.
std::vector<DeviceKind> all_devices();

/// This rank's piece of a whole vector.
template <class T>
std::vector<T> piece_of(const std::vector<T>& whole, const Partition& partition, int rank) {
  std::vector<T> piece(partition.piece_size(rank));
  for (std::size_t position = 0; position < piece.size(); ++position)
    piece[position] = whole[static_cast<std::size_t>(partition.index(rank, position))];
  return piece;
}

}  // namespace skerry::test
