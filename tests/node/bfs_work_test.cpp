#include "skerry/detail/bfs_work.hpp"

#include <gtest/gtest.h>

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

}  // namespace
}  // namespace skerry::detail
