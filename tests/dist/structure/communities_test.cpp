#include "skerry/communities.hpp"

#include "support/analytics_test.hpp"
#include "support/errors.hpp"
#include "support/hybrid.hpp"

namespace skerry::test {
namespace {

// Cliques of six, each with one edge to the next.
PlainGraph caves(Index count) {
  PlainGraph graph{"caves", 6 * count, false, {}};
  for (Index v = 0; v < graph.vertices; ++v) {
    for (Index other = v / 6 * 6; other < v; ++other) graph.edges.emplace_back(v, other);
    if (v % 6 == 5) graph.edges.emplace_back(v, (v + 1) % graph.vertices);
  }
  return graph;
}

class Community : public AnalyticsTest {
 protected:
  struct Found {
    CommunitySummary summary;
    std::vector<Index> labels;
  };

  Found checked(const Entries& edges, const Plan& plan,
                const CommunityOptions& options = {}) const {
    Communities search(Graph(edges, plan), options);
    const CommunitySummary summary = search.run();
    EXPECT_EQ(check_communities(edges, search.labels(), summary.modularity, options), std::nullopt)
        << describe(plan);
    return {summary, whole_of(search.labels())};
  }
};

TEST_F(Community, EveryGridAndDeviceFindsTheCaves) {
  std::vector<Index> right;
  for (Index v = 0; v < 48; ++v) right.push_back(v / 6 * 6);
  const Entries edges = deal(context, caves(8));
  for (const Plan& plan : some_plans())
    EXPECT_EQ(checked(edges, plan).labels, right) << describe(plan);
  const Found found = checked(edges, {}, {.variant = CommunityVariant::louvain, .iterations = 2});
  EXPECT_EQ(found.labels, right);
  EXPECT_EQ(found.summary.communities, 8);
  EXPECT_NEAR(found.summary.modularity, 15.0 / 16 - 1.0 / 8, 1e-12);
  const ForcedHybrids hybrids(context);
  for (const Plan& plan : hybrids.plans()) EXPECT_EQ(checked(edges, plan).labels, right);
}

TEST_F(Community, WeightsRepeatsAndLoopsCount) {
  WeightedGraph plain = weighted(generated("kronecker:scale=7,edgefactor=6,directed=1"));
  for (WeightedEdge& edge : plain.edges) edge.weight *= 0.1e300;
  const Entries edges = deal(context, plain);
  for (const Plan& plan : some_plans()) EXPECT_GT(checked(edges, plan).summary.modularity, 0.15);
}

// Its first coarse graphs stay spread over the ranks, and its hubs have long rows.
TEST_F(Community, TheSameSeedAndPlanGiveTheSameAnswer) {
  if (size > 4) GTEST_SKIP();
  PlainGraph plain = generated("mesh:130x130");
  for (Index v = 0; v < plain.vertices; v += 3) plain.edges.emplace_back(v % 2, v);
  const Entries edges = deal(context, plain);
  const Found first = checked(edges, {.threads = 1}, {.seed = 5});
  EXPECT_GT(first.summary.modularity, 0.75);
  EXPECT_EQ(checked(edges, {.threads = 3}, {.seed = 5}).labels, first.labels);
  EXPECT_NE(checked(edges, {.threads = 1}, {.seed = 6}).labels, first.labels);
  if (!built_with_opencl() || size > 1) return;
  const Plan on_device{.device = {DeviceKind::opencl}};
  const Found other = checked(edges, on_device, {.seed = 5});
  EXPECT_NEAR(other.summary.modularity, first.summary.modularity, 0.01);
  EXPECT_EQ(checked(edges, on_device, {.seed = 5}).labels, other.labels);
}

TEST_F(Community, TheResolutionSetsTheirSize) {
  const Entries edges = deal(context, caves(4));
  EXPECT_EQ(checked(edges, {}, {.resolution = 0}).summary.communities, 1);
  EXPECT_EQ(checked(edges, {}, {.resolution = 100}).summary.communities, 24);
  WeightedGraph uneven{21, false, {}};
  for (Index v = 1; v < uneven.vertices; ++v)
    uneven.edges.push_back({v - 1, v, v % 2 == 0 ? 1e7 : 1});
  EXPECT_EQ(checked(deal(context, uneven), {}, {.resolution = 0}).summary.communities, 1);
}

TEST_F(Community, LabelPropagationFollowsItsRuleOnEveryPlan) {
  const CommunityOptions options{.variant = CommunityVariant::label_propagation, .iterations = 4};
  const Entries edges = deal(context, generated("kronecker:scale=7,edgefactor=3,directed=1"));
  for (const Plan& plan : all_plans()) checked(edges, plan, options);
  // Opposite edges count twice, and of equal counts the least label wins.
  const Entries few = deal(context, PlainGraph{"", 4, true, {{0, 1}, {1, 2}, {2, 1}, {3, 0}}});
  EXPECT_THAT(checked(few, {}, {.variant = options.variant, .iterations = 1}).labels,
              testing::ElementsAre(1, 2, 1, 0));
}

TEST_F(Community, GraphsWithoutTiesLeaveEachVertexAlone) {
  for (const Plan& plan : some_plans()) {
    EXPECT_EQ(checked(deal(context, PlainGraph{"", 1, false, {}}), plan).summary.modularity, 0);
    const Found loops = checked(deal(context, PlainGraph{"", 2, true, {{0, 0}, {1, 1}}}), plan);
    EXPECT_THAT(loops.labels, testing::ElementsAre(0, 1));
    EXPECT_EQ(loops.summary.modularity, 0.5);
  }
}

TEST_F(Community, ANegativeWeightIsNamed) {
  const Graph graph(deal(context, WeightedGraph{3, true, {{0, 1, 1}, {1, 2, -2}}}), {});
  EXPECT_THAT([&] { communities(graph); },
              fails_with(Fault::bad_input, "from 1 to 2 has the weight -2"));
}

TEST_F(Community, TheCheckRejectsEachKindOfWrongAnswer) {
  const Entries edges = deal(context, path(4, false));
  const auto fault_of = [&](const std::vector<Index>& labels, double modularity,
                            CommunityVariant variant = {}) {
    return check_communities(edges, dealt(labels), modularity, {.variant = variant}).value_or("");
  };
  EXPECT_EQ(fault_of({0, 0, 2, 2}, 1.0 / 6), "");
  EXPECT_THAT(fault_of({0, 0, 2, 2}, 0.2), testing::HasSubstr("the modularity is 0.16"));
  EXPECT_THAT(fault_of({0, 0, 3, 3}, 1.0 / 6), testing::HasSubstr("least member"));
  EXPECT_THAT(fault_of({0, 1, 1, 0}, -2.0 / 9), testing::HasSubstr("not connected"));
  EXPECT_EQ(fault_of({0, 1, 1, 0}, -2.0 / 9, CommunityVariant::louvain), "");
  EXPECT_THAT(fault_of({0, 0, 2, 2}, 1.0 / 6, CommunityVariant::label_propagation),
              testing::HasSubstr("should have"));
}

}  // namespace
}  // namespace skerry::test
