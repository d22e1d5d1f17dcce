#include "hybrid/audition.hpp"

#include <gtest/gtest.h>

namespace skerry::detail::hybrid {
namespace {

// After a cold run and a warm one that changed sides, and one on each side alone.
Audition after(double shared, const Seconds& alone) {
  Audition audition;
  audition.hear(1, true);
  EXPECT_EQ(audition.soloist(), std::nullopt);
  audition.hear(shared, true);
  for (const Side side : {Side::cpu, Side::device}) {
    EXPECT_EQ(audition.soloist(), side);
    audition.hear(alone[side], false);
  }
  return audition;
}

TEST(Audition, TheFastestOfThreeKeepsTheRuns) {
  EXPECT_EQ(after(2e-3, {1e-3, 3e-3}).soloist(), Side::cpu);
  EXPECT_EQ(after(2e-3, {1.5e-3, 1e-3}).soloist(), Side::device);
  EXPECT_EQ(after(2e-3, {3e-3, 4e-3}).soloist(), std::nullopt);
}

TEST(Audition, ASoloistThatFallsBehindMustWinAgain) {
  Audition audition = after(2e-3, {3e-3, 1e-5});
  audition.hear(2e-3, false);
  EXPECT_EQ(audition.soloist(), Side::device);
  audition.hear(5e-3, false);
  EXPECT_EQ(audition.soloist(), std::nullopt);
  audition.hear(2e-3, true);
  EXPECT_EQ(audition.soloist(), Side::cpu);
}

TEST(Audition, NoneIsHeldForRunsThatAreLongOrStayOnOneSide) {
  Audition audition;
  for (int run = 0; run < 4; ++run) {
    audition.hear(1, true);
    EXPECT_EQ(audition.soloist(), std::nullopt);
    audition.hear(1e-3, false);
    EXPECT_EQ(audition.soloist(), std::nullopt);
  }
}

}  // namespace
}  // namespace skerry::detail::hybrid
