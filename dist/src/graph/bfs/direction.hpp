#pragma once

#include <cstdint>
#include <vector>

#include "skerry/detail/bfs_work.hpp"
#include "skerry/detail/pattern.hpp"
#include "skerry/grid.hpp"

namespace skerry::detail {

/// A level's frontier, over all ranks.
struct FrontierSize {
  std::uint64_t vertices = 0;
  std::uint64_t edges = 0;
  std::uint64_t earlier_edges = 0;  ///< Of the frontiers before it.
  std::uint64_t earlier_vertices = 0;
};

/// Which way a level goes: rows before `place` pull, and the frontier pushes to the others.
struct Split {
  LocalIndex place = 0;
  double pushed_share = 1;  ///< Of the frontier's edges.
};

/// Chooses each level's direction. A vertex of high degree soon finds a parent by pulling, while
/// pushes would reach it many times over; for one of low degree it is the other way round. Places
/// go by falling degree, so the cheapest level pulls up to some place and pushes beyond it.
/// Top-down and bottom-up are the two ends of that choice.
class DirectionModel {
 public:
  /// Collective.
  DirectionModel(const Grid& grid, const Pattern& incoming, const Pattern& outgoing,
                 std::size_t active_places, BfsSteps costs);

  /// So few edges do not repay any pass over a bitmap.
  std::uint64_t most_thin_edges() const;
  bool is_thin(const FrontierSize& frontier) const;

  /// Whether the search has passed a wide frontier without growing, long before its end. Its graph
  /// is then far from random, as a mesh or a web crawl is, and most rows would pull in vain.
  bool is_crawling(const FrontierSize& frontier) const;

  /// A frontier with more edges may be worth a pull, however cheap a push is.
  std::uint64_t edges_worth_a_pull(const FrontierSize& frontier, bool has_crawled) const;

  /// Whether the frontier has so many edges that the level after its own is sure to pull.
  bool will_pull_next(const FrontierSize& frontier) const;

  /// Collective, since ranks with different processors must still agree.
  Split choose(const FrontierSize& frontier) const;

 private:
  LevelOdds odds_of(const FrontierSize& frontier) const;
  Split cheapest(const FrontierSize& frontier) const;

  const Grid& grid_;
  BfsSteps costs_;
  LocalIndex places_;
  std::vector<DegreeBand> bands_;  // The vertices of all pieces between two places.
  std::vector<LocalIndex> band_ends_;
  double scatter_ = 1;
  double vertices_ = 0;
  double edges_ = 0;
};

}  // namespace skerry::detail
