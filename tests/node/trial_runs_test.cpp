#include "hybrid/trial_runs.hpp"

#include <gtest/gtest.h>

namespace skerry::detail::hybrid {
namespace {

constexpr std::optional<Side> shared_run;
constexpr Seconds hopeless{100, 100};

// After a cold run and a warm one that changed sides, and one on each side alone.
TrialRuns after(double shared, const Seconds& alone) {
  TrialRuns trials;
  trials.hear(1, shared_run, hopeless);
  EXPECT_EQ(trials.pinned_side(), std::nullopt);
  trials.hear(shared, shared_run, hopeless);
  for (const Side side : {Side::cpu, Side::device}) {
    EXPECT_EQ(trials.pinned_side(), side);
    trials.hear(alone[side], side, hopeless);
  }
  return trials;
}

TEST(TrialRuns, TheFastestOfThreeKeepsTheRuns) {
  EXPECT_EQ(after(2e-3, {1e-3, 3e-3}).pinned_side(), Side::cpu);
  EXPECT_EQ(after(2e-3, {1.5e-3, 1e-3}).pinned_side(), Side::device);
  EXPECT_EQ(after(2e-3, {3e-3, 4e-3}).pinned_side(), std::nullopt);
}

TEST(TrialRuns, ASoloistThatFallsBehindMustWinAgain) {
  TrialRuns trials = after(2e-3, {3e-3, 1e-5});
  trials.hear(2e-3, Side::device, hopeless);
  EXPECT_EQ(trials.pinned_side(), Side::device);
  trials.hear(5e-3, Side::device, hopeless);
  EXPECT_EQ(trials.pinned_side(), std::nullopt);
  trials.hear(2e-3, shared_run, hopeless);
  EXPECT_EQ(trials.pinned_side(), Side::cpu);
}

TEST(TrialRuns, ALongRunIsTriedOnlyOnASideThatIsPredictedToComeClose) {
  for (const double seconds : {0.7, 1.1}) {
    TrialRuns trials;
    for (int run = 0; run < 2; ++run) trials.hear(1, shared_run, {4, 1.2});
    EXPECT_EQ(trials.pinned_side(), Side::device);
    trials.hear(seconds, Side::device, {4, 1.2});
    EXPECT_EQ(trials.pinned_side(), seconds < 1 ? std::optional(Side::device) : std::nullopt);
  }
}

TEST(TrialRuns, AFasterRunAloneOutweighsThePrediction) {
  TrialRuns trials;
  trials.hear(0.2, Side::device, hopeless);
  for (int run = 0; run < 2; ++run) trials.hear(1, shared_run, hopeless);
  EXPECT_EQ(trials.pinned_side(), Side::device);
}

TEST(TrialRuns, NoneIsHeldForLongRunsThatGainOrForThoseThatStayOnOneSide) {
  TrialRuns trials;
  for (int run = 0; run < 4; ++run) {
    trials.hear(1, shared_run, hopeless);
    EXPECT_EQ(trials.pinned_side(), std::nullopt);
  }
  trials.hear(1e-3, Side::device, hopeless);
  EXPECT_EQ(trials.pinned_side(), std::nullopt);
}

}  // namespace
}  // namespace skerry::detail::hybrid
