#pragma once

#include <array>
#include <span>
#include <vector>

#include "communication/neighbor_exchange.hpp"
#include "graph/bfs/preparation.hpp"
#include "skerry/detail/device.hpp"

// The ways in which a frontier reaches the ranks that store its edges.
namespace skerry::detail {

/// An allgather of frontiers over the ranks whose pieces make up a pattern's rows. Each rank's
/// places travel as a list or as a bitmap, whichever is smaller.
class FrontierGather {
 public:
  FrontierGather(const Communicator& owners, const Pattern& pattern);

  /// Collective over the owners. Lists in `rows` those stored rows of the pattern that are in any
  /// rank's `places`, and returns how many they are. They have last been counted by `agree`.
  std::size_t gather(std::span<const LocalIndex> places, Array<LocalIndex>& rows);

  /// Collective over the owners. Tells each the count of every other's places, and on the way adds
  /// up some figures.
  void agree(std::size_t places, std::array<std::uint64_t, 2>& sums);

 private:
  const Communicator& owners_;
  const Pattern& pattern_;
  Buffer<Word> wire_;  // A bitmap's worth for each rank.
  std::vector<std::size_t> counts_;
};

/// Collective over the owners of an axis: fills in the other pieces of a bitmap along it.
void gather_bitmap(const Communicator& owners, const Axis& axis, Array<Word>& bitmap);

/// The expand of a lockstep search, which sends each frontier vertex only to the ranks that store
/// its edges.
class NeighborExpand {
 public:
  /// Collective.
  NeighborExpand(const Grid& grid, const PreparedBfs& prepared);

  /// Lists in `sources` the stored columns that are in the frontier, and returns how many.
  std::size_t exchange(std::span<const LocalIndex> places, Array<LocalIndex>& sources);

 private:
  const PreparedBfs& prepared_;
  NeighborExchange neighbors_;
  std::vector<Buffer<LocalIndex>> lists_;  // By neighbour.
};

}  // namespace skerry::detail
