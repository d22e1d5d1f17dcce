#include "skerry/pagerank.hpp"

#include <set>

#include "support/analytics_test.hpp"
#include "support/hybrid.hpp"

namespace skerry::test {
namespace {

using detail::to_size;
using testing::DoubleNear;
using testing::Pointwise;

std::vector<double> serial_ranks(const PlainGraph& graph, int iterations,
                                 std::vector<double> jumps = {}) {
  const std::size_t count = to_size(graph.vertices);
  if (jumps.empty()) jumps.assign(count, 1 / static_cast<double>(count));
  std::vector<std::set<Index>> targets(count);
  for (const WeightedEdge& arc : weighted(graph).arcs()) targets[to_size(arc.from)].insert(arc.to);
  std::vector<double> ranks = jumps;
  while (iterations-- > 0) {
    std::vector<double> next(count);
    double jumping = 0.15;
    for (std::size_t v = 0; v < count; ++v) {
      if (targets[v].empty()) jumping += 0.85 * ranks[v];
      for (const Index target : targets[v])
        next[to_size(target)] += 0.85 * ranks[v] / static_cast<double>(targets[v].size());
    }
    for (std::size_t v = 0; v < count; ++v) ranks[v] = next[v] + jumping * jumps[v];
  }
  return ranks;
}

using Ranking = AnalyticsTest;

TEST_F(Ranking, AHubKeepsItsDigitsInSinglePrecision) {
  const Entries edges = deal(context, star(size == 1 ? 100'000 : 5000, 0));
  const PageRankOptions options{.iterations = 1, .single_precision = true};
  for (const Plan& plan : some_plans())
    EXPECT_EQ(check_pagerank(edges, pagerank(Graph(edges, plan), options), options), std::nullopt);
}

TEST_F(Ranking, PlainIterationsAreTheSameOnEveryGridAndDevice) {
  for (const PlainGraph& plain : awkward_graphs()) {
    const std::vector<double> right = serial_ranks(plain, 3);
    for (const Plan& plan : plans_for(plain)) {
      const Graph graph(deal(context, plain), plan);
      EXPECT_THAT(whole_of(pagerank(graph, {.iterations = 3})), Pointwise(DoubleNear(1e-14), right))
          << plain.name << ' ' << describe(plan);
    }
  }
}

TEST_F(Ranking, AHybridSplitsTheRows) {
  const ForcedHybrids hybrids(context);
  for (const PlainGraph& plain : {generated("kronecker:scale=8,directed=1"), star(300, 17)}) {
    const std::vector<double> right = serial_ranks(plain, 3);
    for (Plan plan : hybrids.plans()) {
      if (plain.directed) plan.limits.allocation = 8192;
      const Graph graph(deal(context, plain), plan);
      EXPECT_THAT(whole_of(pagerank(graph, {.iterations = 3})), Pointwise(DoubleNear(1e-14), right))
          << plain.name << ' ' << describe(plan);
    }
  }
  hybrids.expect_both_have_worked();
}

TEST_F(Ranking, EachVariantConvergesToTheSameRanks) {
  for (const char* spec : {"kronecker:scale=7", "kronecker:scale=7,directed=1"}) {
    const PlainGraph plain = generated(spec);
    const std::vector<double> right = serial_ranks(plain, 100);
    for (const Plan& plan : all_plans()) {
      PageRank ranking(Graph(deal(context, plain), plan));
      EXPECT_EQ(ranking.variant() == PageRankVariant::power, plan.device.kind != DeviceKind::cpu);
      const PageRankSummary summary = ranking.run();
      EXPECT_TRUE(summary.converged);
      EXPECT_LE(summary.residual, 1e-9);
      EXPECT_THAT(whole_of(ranking.ranks()), Pointwise(DoubleNear(1e-8), right)) << describe(plan);
    }
  }
}

TEST_F(Ranking, OverRelaxationSavesIterationsOnAnUndirectedMesh) {
  std::vector<double> jumps(900);
  jumps[7] = 1;
  std::vector<int> iterations;
  for (const char* spec : {"mesh:30x30", "mesh:30x30,directed=1"}) {
    const PlainGraph plain = generated(spec);
    PageRank ranking(Graph(deal(context, plain), {}),
                     {.personal = {{7, 1}}, .variant = PageRankVariant::gauss_seidel});
    iterations.push_back(ranking.run().iterations);
    const std::vector<double> ranks = whole_of(ranking.ranks());
    EXPECT_THAT(ranks, Pointwise(DoubleNear(1e-8), serial_ranks(plain, 200, jumps))) << spec;
    EXPECT_THAT(ranks, testing::Each(testing::Ge(0))) << spec;
  }
  if (size == 1) {
    EXPECT_LT(3 * iterations[0], 2 * iterations[1]);
  }
}

TEST_F(Ranking, PersonalJumpsWorkInSinglePrecisionAndSmallShards) {
  const PlainGraph plain = generated("uniform:scale=8,degree=12,directed=1");
  std::vector<double> jumps(256);
  jumps[5] = 0.25;
  jumps[200] = 0.75;
  const std::vector<double> right = serial_ranks(plain, 40, jumps);
  for (const Plan& plan : plans_with_small_shards()) {
    const PageRankOptions options{.personal = {{5, 1}, {200, 3}}, .single_precision = true};
    EXPECT_THAT(whole_of(pagerank(Graph(deal(context, plain), plan), options)),
                Pointwise(DoubleNear(1e-5), right));
  }
}

TEST_F(Ranking, ThreadsDoNotRace) {
  const Entries edges = generate(context, *Generator::from_spec("kronecker:scale=13"), false);
  for (const Plan& plan : racing_plans())
    EXPECT_EQ(check_pagerank(edges, pagerank(Graph(edges, plan))), std::nullopt);
}

TEST_F(Ranking, ARunThatDoesNotConvergeSaysSo) {
  std::string warning;
  const Context listening(MPI_COMM_WORLD,
                          {.on_warning = [&](std::string_view text) { warning = text; }});
  PageRank ranking(Graph(deal(listening, path(40, true)), {}),
                   {.most_iterations = 2, .variant = PageRankVariant::power});
  const PageRankSummary summary = ranking.run();
  EXPECT_FALSE(summary.converged);
  EXPECT_EQ(summary.iterations, 2);
  EXPECT_THAT(warning, testing::HasSubstr(rank == 0 ? "did not converge" : ""));
}

TEST_F(Ranking, TheCheckRejectsOtherRanks) {
  const PlainGraph plain = path(6, true);
  const Entries edges = deal(context, plain);
  std::vector<double> ranks = serial_ranks(plain, 200);
  EXPECT_EQ(check_pagerank(edges, dealt(ranks)), std::nullopt);
  EXPECT_NE(check_pagerank(edges, dealt(ranks), {.damping = 0.8}), std::nullopt);
  EXPECT_NE(check_pagerank(edges, dealt(ranks), {.iterations = 2}), std::nullopt);
  EXPECT_EQ(check_pagerank(edges, dealt(serial_ranks(plain, 2)), {.iterations = 2}), std::nullopt);
  for (double& value : ranks) value *= 1.001;
  EXPECT_NE(check_pagerank(edges, dealt(ranks)), std::nullopt);
}

TEST_F(Ranking, TheTopFallsAndBreaksTiesByIndex) {
  std::vector<Index> vertices;
  for (const auto& best : top(context, dealt<double>({0.1, 0.3, 0, 0.3, 0.2}), 9))
    vertices.push_back(best.vertex);
  EXPECT_THAT(vertices, testing::ElementsAre(1, 3, 4, 0));
}

}  // namespace
}  // namespace skerry::test
