#include "skerry/greedy.hpp"

#include "support/analytics_test.hpp"
#include "support/hybrid.hpp"

namespace skerry::test {
namespace {

class GreedyChoices : public AnalyticsTest {
 protected:
  // Every plan must give what one thread on one rank does.
  void expect_same(const PlainGraph& plain, const std::vector<Plan>& plans) const {
    if (plans.empty()) return;
    const Entries edges = deal(context, plain);
    const Graph alone(deal(MPI_COMM_SELF, plain), {.threads = 1, .order = Order::natural});
    const std::vector<Index> colors = listed(color(alone, 7));
    const std::vector<Index> members = listed(mis(alone, 7));
    EXPECT_EQ(check_coloring(edges, dealt(colors)), std::nullopt);
    EXPECT_EQ(check_mis(edges, dealt(members)), std::nullopt);
    for (const Plan& plan : plans) {
      const Graph graph(edges, plan);
      for (const GreedyGoal goal : {GreedyGoal::coloring, GreedyGoal::independent_set}) {
        Greedy greedy(graph, goal);
        greedy.run(1);
        greedy.run(7);
        EXPECT_EQ(whole_of(greedy.choices()), goal == GreedyGoal::coloring ? colors : members)
            << plain.name << ' ' << describe(plan);
      }
    }
  }
};

PlainGraph clique_of(Index vertices) {
  PlainGraph clique{"clique", vertices, true, {}};
  for (Index a = 0; a < vertices; ++a) {
    for (Index b = 0; b <= a; ++b) clique.edges.emplace_back(a, b);
  }
  return clique;
}

TEST_F(GreedyChoices, ASeedGivesOneAnswerOnEveryGridAndDevice) {
  for (const PlainGraph& plain : awkward_graphs()) expect_same(plain, plans_for(plain));
  expect_same(generated("uniform:scale=8,degree=12"), plans_with_small_shards());
}

TEST_F(GreedyChoices, AHybridMayChangeSidesAfterAnyWindow) {
  const ForcedHybrids hybrids(context);
  std::vector<Plan> plans = hybrids.plans();
  if (size == 1 && !plans.empty()) {
    plans.push_back(plans.front());
    plans.back().threads = 1;
    plans.back().limits.allocation = 8192;
  }
  expect_same(generated("kronecker:scale=9,edgefactor=4"), plans);
  hybrids.expect_both_have_worked();
}

TEST_F(GreedyChoices, ADeviceWithoutDeviceScopeGivesTheSameAnswer) {
  if (!built_with_opencl()) GTEST_SKIP();
  const Plan plan{.device = {DeviceKind::opencl}, .limits = {.device_scope = false}};
  expect_same(generated("kronecker:scale=8,edgefactor=6"), {plan});
}

TEST_F(GreedyChoices, WindowsShrinkToTheMemory) {
  if (size != 2) GTEST_SKIP();
  const PlainGraph plain = generated("uniform:scale=10,degree=8");
  const std::vector<Index> right = whole_of(color(Graph(deal(context, plain), {})));
  const Context tight(MPI_COMM_WORLD, {.memory = 32 << 20});
  const Graph graph(deal(tight, plain), {.grid = GridShape{2, 1}});
  const int rounds = Greedy(graph, GreedyGoal::coloring).run(1);
  Buffer<char> ballast(40 << 20);
  std::ranges::fill(ballast, 1);
  Greedy greedy(graph, GreedyGoal::coloring);
  EXPECT_GT(greedy.run(1), 2 * rounds);
  EXPECT_EQ(whole_of(greedy.choices()), right);
}

TEST_F(GreedyChoices, ThreadsDoNotRace) {
  expect_same(generated("kronecker:scale=16,edgefactor=2"), racing_plans());
}

TEST_F(GreedyChoices, ACliqueNeedsAColourForEachVertex) {
  const PlainGraph clique = clique_of(70);
  expect_same(clique, some_plans());
  EXPECT_EQ(std::ranges::max(whole_of(color(Graph(deal(context, clique), {})))), 69);
}

TEST_F(GreedyChoices, ColoursGoBeyondAByte) {
  const PlainGraph clique = clique_of(300);
  expect_same(clique, {{.threads = 1}, {.threads = 3}});
  EXPECT_EQ(std::ranges::max(whole_of(color(Graph(deal(context, clique), {.threads = 1})))), 299);
}

TEST_F(GreedyChoices, DegreesComeFirstAndTheSeedBreaksTies) {
  const Graph hub(deal(context, star(5, 2)), {});
  EXPECT_THAT(whole_of(color(hub)), testing::ElementsAre(1, 1, 0, 1, 1));
  EXPECT_THAT(whole_of(mis(hub)), testing::ElementsAre(1, 1, 0, 1, 1));
  const Graph line(deal(context, path(60, false)), {});
  EXPECT_NE(whole_of(color(line, 1)), whole_of(color(line, 2)));
  EXPECT_NE(whole_of(mis(line, 1)), whole_of(mis(line, 2)));
}

TEST_F(GreedyChoices, TheChecksRejectEachKindOfWrongAnswer) {
  const Entries edges = deal(context, PlainGraph{"", 4, true, {{0, 1}, {2, 1}, {3, 3}}});
  const auto says = [](const char* words) { return testing::Optional(testing::HasSubstr(words)); };
  EXPECT_EQ(check_coloring(edges, dealt<Index>({0, 1, 0, 0})), std::nullopt);
  EXPECT_THAT(check_coloring(edges, dealt<Index>({0, 1, 1, 0})), says("both have the colour 1"));
  EXPECT_THAT(check_coloring(edges, dealt<Index>({0, 1, 0, -1})), says("3 has no colour"));
  EXPECT_EQ(check_mis(edges, dealt<Index>({0, 1, 0, 1})), std::nullopt);
  EXPECT_THAT(check_mis(edges, dealt<Index>({1, 1, 0, 1})), says("both members"));
  EXPECT_THAT(check_mis(edges, dealt<Index>({0, 1, 0, 0})), says("3 is neither"));
}

}  // namespace
}  // namespace skerry::test
