#include "skerry/detail/bfs_work.hpp"

#include <gtest/gtest.h>

#include <array>

namespace skerry::detail {
namespace {

// Half the edges come from earlier levels, and a tenth of the rest from the frontier.
LevelOdds halfway(double independence) {
  return {4e9, 2e8, 2e9, independence};
}

constexpr DegreeBand band{1600, 4 * 1600};

TEST(LevelOdds, EachEdgeOfARandomGraphIsADraw) {
  EXPECT_NEAR(halfway(1).unvisited(band), 100, 0.01);
  EXPECT_NEAR(halfway(1).found(band), 100 * (1 - 0.9 * 0.9 * 0.9 * 0.9), 0.01);
  EXPECT_NEAR(halfway(1).pulling(band, 1).scan, 100 * (1 + 0.9 + 0.81 + 0.729), 0.01);
  EXPECT_NEAR(halfway(1).pushing(band).push, 320, 0.01);
}

TEST(LevelOdds, AWaveLeavesWholeRowsToBeScannedInVain) {
  EXPECT_NEAR(halfway(0).unvisited(band), 800, 0.01);
  EXPECT_NEAR(halfway(0).found(band), 80, 0.01);
  EXPECT_NEAR(halfway(0).pulling(band, 1).scan, 800 * 4, 0.01);
}

TEST(LevelOdds, HubsPullFirstAndDearSourcesTipTheRest) {
  const std::array<DegreeBand, 2> bands{{{1000, 1e6}, {1e6, 1e6}}};
  const BfsSteps costs{.source = 1, .push = 1, .probe = 1};
  EXPECT_EQ(halfway(1).bands_to_pull(bands, 1, 0, costs), 1);
  EXPECT_EQ(halfway(1).bands_to_pull(bands, 1, 0, costs, /*all_or_none=*/true), 0);
  EXPECT_EQ(halfway(1).bands_to_pull(bands, 1, 1e6, costs), 2);
}

TEST(SourcesMet, ShortEdgesMeetFewBlocks) {
  EXPECT_NEAR(sources_met(100, 1e6, 8, 1), 800, 0.01);
  EXPECT_NEAR(sources_met(100, 1e6, 8, 0.25), 200, 0.01);
  EXPECT_NEAR(sources_met(100, 100, 8, 0.25), 100, 0.01);
}

}  // namespace
}  // namespace skerry::detail
