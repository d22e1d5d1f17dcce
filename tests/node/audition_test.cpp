#include "hybrid/audition.hpp"

#include <gtest/gtest.h>

namespace skerry::detail::hybrid {
namespace {

constexpr std::optional<Side> shared_run;
constexpr Seconds hopeless{100, 100};

// After a cold run and a warm one that changed sides, and one on each side alone.
Audition after(double shared, const Seconds& alone) {
  Audition audition;
  audition.hear(1, shared_run, hopeless);
  EXPECT_EQ(audition.soloist(), std::nullopt);
  audition.hear(shared, shared_run, hopeless);
  for (const Side side : {Side::cpu, Side::device}) {
    EXPECT_EQ(audition.soloist(), side);
    audition.hear(alone[side], side, hopeless);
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
  audition.hear(2e-3, Side::device, hopeless);
  EXPECT_EQ(audition.soloist(), Side::device);
  audition.hear(5e-3, Side::device, hopeless);
  EXPECT_EQ(audition.soloist(), std::nullopt);
  audition.hear(2e-3, shared_run, hopeless);
  EXPECT_EQ(audition.soloist(), Side::cpu);
}

TEST(Audition, ALongRunIsTriedOnlyOnASideThatIsPredictedToComeClose) {
  for (const double seconds : {0.7, 1.1}) {
    Audition audition;
    for (int run = 0; run < 2; ++run) audition.hear(1, shared_run, {4, 1.2});
    EXPECT_EQ(audition.soloist(), Side::device);
    audition.hear(seconds, Side::device, {4, 1.2});
    EXPECT_EQ(audition.soloist(), seconds < 1 ? std::optional(Side::device) : std::nullopt);
  }
}

TEST(Audition, AFasterRunAloneOutweighsThePrediction) {
  Audition audition;
  audition.hear(0.2, Side::device, hopeless);
  for (int run = 0; run < 2; ++run) audition.hear(1, shared_run, hopeless);
  EXPECT_EQ(audition.soloist(), Side::device);
}

TEST(Audition, NoneIsHeldForLongRunsThatGainOrForThoseThatStayOnOneSide) {
  Audition audition;
  for (int run = 0; run < 4; ++run) {
    audition.hear(1, shared_run, hopeless);
    EXPECT_EQ(audition.soloist(), std::nullopt);
  }
  audition.hear(1e-3, Side::device, hopeless);
  EXPECT_EQ(audition.soloist(), std::nullopt);
}

}  // namespace
}  // namespace skerry::detail::hybrid
