#include "skerry/pagerank.hpp"

#include <set>

#include "support/analytics_test.hpp"
#include "support/hybrid.hpp"

namespace skerry::test {
namespace {

using detail::to_size;
using testing::DoubleNear;
using testing::Pointwise;

std::vector<double> serial_ranks(const WeightedGraph& graph, int iterations,
                                 std::vector<double> jumps = {}) {
  const std::size_t count = to_size(graph.vertices);
  if (jumps.empty()) jumps.assign(count, 1 / static_cast<double>(count));
  std::vector<WeightedEdge> arcs = graph.edges;
  for (const auto& [from, to, weight] : graph.edges) {
    if (!graph.directed && from != to) arcs.push_back({to, from, weight});
  }
  std::vector<double> strengths(count);
  for (const WeightedEdge& arc : arcs) strengths[to_size(arc.from)] += arc.weight;
  std::vector<double> ranks = jumps;
  while (iterations-- > 0) {
    std::vector<double> next(count);
    for (const auto& [from, to, weight] : arcs) {
      if (weight > 0)
        next[to_size(to)] += 0.85 * ranks[to_size(from)] * weight / strengths[to_size(from)];
    }
    double jumping = 0.15;
    for (std::size_t v = 0; v < count; ++v) jumping += strengths[v] == 0 ? 0.85 * ranks[v] : 0;
    for (std::size_t v = 0; v < count; ++v) ranks[v] = next[v] + jumping * jumps[v];
  }
  return ranks;
}

std::vector<double> serial_ranks(const PlainGraph& graph, int iterations,
                                 const std::vector<double>& jumps = {}) {
  std::set<std::pair<Index, Index>> distinct;
  for (const WeightedEdge& arc : weighted(graph).arcs()) distinct.emplace(arc.from, arc.to);
  WeightedGraph ones{graph.vertices, true, {}};
  for (const auto& [from, to] : distinct) ones.edges.push_back({from, to, 1});
  return serial_ranks(ones, iterations, jumps);
}

// With weights that no float holds, where those of `weighted` are whole.
WeightedGraph in_sevenths(const PlainGraph& plain) {
  WeightedGraph graph = weighted(plain);
  for (WeightedEdge& edge : graph.edges) edge.weight /= 7;
  return graph;
}

using Ranking = AnalyticsTest;

TEST_F(Ranking, AHubKeepsItsDigitsInSinglePrecision) {
  const Index vertices = size == 1 ? 1'000'001 : 5000;
  const auto count = static_cast<double>(vertices);
  const double right = (0.15 + 0.85 * (count - 1 + 1 / count)) / count;
  const Entries edges = deal(context, star(vertices, 0));
  for (const Plan& plan : some_plans()) {
    const auto ranks = pagerank(Graph(edges, plan), {.iterations = 1, .single_precision = true});
    EXPECT_NEAR(top(context, ranks, 1).at(0).value, right, 5e-7) << describe(plan);
  }
}

// The rounding of a hub's equal terms adds up, and the ranks swing between it and its leaves.
TEST_F(Ranking, StarsConvergeInSinglePrecision) {
  for (Index vertices = 200; vertices < (size == 1 ? 700 : 300); vertices += 37) {
    const PlainGraph plain = star(vertices, 0);
    const Entries edges = deal(context, plain);
    for (const Plan& plan : some_plans()) {
      const PageRankOptions options{
          .personal = {{0, 1}}, .variant = PageRankVariant::power, .single_precision = true};
      EXPECT_EQ(check_pagerank(edges, pagerank(Graph(edges, plan), options), options), std::nullopt)
          << vertices << ' ' << describe(plan);
    }
  }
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

TEST_F(Ranking, RepeatsAddUpOnAGraphThatWasPlannedForASearch) {
  const Entries edges = deal(context, weighted(generated("kronecker:scale=6,directed=1")));
  const Graph graph(edges, {.variant = "delta-stepping"});
  EXPECT_THAT(whole_of(pagerank(graph)),
              Pointwise(DoubleNear(1e-8), whole_of(pagerank(Graph(edges, {})))));
  EXPECT_EQ(graph.lacks_matrix(), size == 1);
}

TEST_F(Ranking, EdgesThatGoBothWaysMayRepeatMostlyOneWay) {
  const WeightedGraph summed{
      3,
      true,
      {{0, 1, 100}, {1, 0, 1}, {1, 1, 101}, {1, 2, 20}, {2, 1, 1}, {2, 0, 100}, {0, 2, 1}}};
  WeightedGraph repeated{3, true, {}};
  for (const auto& [from, to, count] : summed.edges)
    repeated.edges.insert(repeated.edges.end(), static_cast<std::size_t>(count), {from, to, 1});
  const auto ranks_of = [&](const WeightedGraph& plain) {
    return whole_of(pagerank(Graph(deal(context, plain), {}),
                             {.damping = 0.95, .variant = PageRankVariant::gauss_seidel}));
  };
  EXPECT_THAT(ranks_of(repeated), Pointwise(DoubleNear(1e-7), ranks_of(summed)));
}

TEST_F(Ranking, OverRelaxationSavesIterationsWhereEveryEdgeGoesBothWays) {
  std::vector<double> jumps(900);
  jumps[7] = 1;
  std::vector<int> iterations;
  const PlainGraph both_ways = generated("mesh:30x30,directed=1");
  PlainGraph lopsided = both_ways;
  lopsided.edges.emplace_back(0, 899);
  for (const PlainGraph& plain : {generated("mesh:30x30"), both_ways, lopsided}) {
    PageRank ranking(Graph(deal(context, plain), {}),
                     {.personal = {{7, 1}}, .variant = PageRankVariant::gauss_seidel});
    iterations.push_back(ranking.run().iterations);
    const std::vector<double> ranks = whole_of(ranking.ranks());
    EXPECT_THAT(ranks, Pointwise(DoubleNear(1e-8), serial_ranks(plain, 200, jumps)));
    EXPECT_THAT(ranks, testing::Each(testing::Ge(0)));
  }
  if (size == 1) {
    EXPECT_LT(3 * std::max(iterations[0], iterations[1]), 2 * iterations[2]);
  }
}

TEST_F(Ranking, VerticesThatLeadOnlyToThemselvesCostFewIterations) {
  PlainGraph plain = generated("uniform:scale=8,degree=6,directed=1");
  std::erase_if(plain.edges, [](Tuple edge) { return edge.row() % 16 == 0; });
  for (Index vertex = 0; vertex < 256; vertex += 8) plain.edges.emplace_back(vertex, vertex);
  std::vector<double> jumps(256);
  jumps[3] = 1;
  const auto expect_quick = [&](const auto& graph, const Plan& plan) {
    for (const bool is_personal : {false, true}) {
      const auto right = serial_ranks(graph, 200, is_personal ? jumps : std::vector<double>());
      for (const bool single : {false, true}) {
        PageRankOptions options{.variant = PageRankVariant::gauss_seidel,
                                .single_precision = single};
        if (is_personal) options.personal = {{3, 1}};
        PageRank ranking(Graph(deal(context, graph), plan), options);
        EXPECT_LT(ranking.run().iterations, 60);
        EXPECT_THAT(whole_of(ranking.ranks()), Pointwise(DoubleNear(single ? 1e-5 : 1e-8), right));
      }
    }
  };
  for (const Plan& plan : some_plans()) {
    if (plan.device.kind != DeviceKind::cpu) continue;
    expect_quick(plain, plan);
    expect_quick(in_sevenths(plain), plan);
  }
}

TEST_F(Ranking, HeavyLoopsDoNotSlowWhatConvergesSoon) {
  const WeightedGraph pair{2, false, {{0, 0, 30}, {0, 1, 2}, {1, 1, 1}}};
  const WeightedGraph cycle{3, true, {{0, 0, 1000}, {0, 1, 1}, {1, 2, 1}, {2, 0, 1}}};
  for (const WeightedGraph& graph : {pair, cycle}) {
    PageRank ranking(Graph(deal(context, graph), {}), {.personal = {{1, 1}}});
    EXPECT_LT(ranking.run().iterations, 40);
    std::vector<double> jumps(to_size(graph.vertices));
    jumps[1] = 1;
    EXPECT_THAT(whole_of(ranking.ranks()),
                Pointwise(DoubleNear(1e-8), serial_ranks(graph, 200, jumps)));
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

TEST_F(Ranking, WeightsCountOnEveryGridAndDevice) {
  for (const PlainGraph& plain : awkward_graphs()) {
    for (const WeightedGraph& graph : {weighted(plain), in_sevenths(plain)}) {
      const std::vector<double> right = serial_ranks(graph, 3);
      for (const Plan& plan : plans_for(plain)) {
        EXPECT_THAT(whole_of(pagerank(Graph(deal(context, graph), plan), {.iterations = 3})),
                    Pointwise(DoubleNear(1e-14), right))
            << plain.name << ' ' << describe(plan);
      }
    }
  }
}

TEST_F(Ranking, WeightsCountInAHybridAndInSmallShards) {
  const ForcedHybrids hybrids(context);
  std::vector<Plan> plans = plans_with_small_shards();
  plans.insert(plans.end(), hybrids.plans().begin(), hybrids.plans().end());
  const PlainGraph plain = generated("kronecker:scale=8,directed=1");
  for (const WeightedGraph& graph : {weighted(plain), in_sevenths(plain)}) {
    const std::vector<double> right = serial_ranks(graph, 3);
    for (const Plan& plan : plans) {
      EXPECT_THAT(whole_of(pagerank(Graph(deal(context, graph), plan), {.iterations = 3})),
                  Pointwise(DoubleNear(1e-14), right))
          << describe(plan);
    }
  }
  hybrids.expect_both_have_worked();
}

TEST_F(Ranking, WeightedRanksConvergeWithAndWithoutPersonalJumps) {
  std::vector<double> jumps(128);
  jumps[9] = 1;
  for (const char* spec : {"kronecker:scale=7", "kronecker:scale=7,directed=1"}) {
    const WeightedGraph plain = in_sevenths(generated(spec));
    for (const Plan& plan : some_plans()) {
      const Graph graph(deal(context, plain), plan);
      EXPECT_THAT(whole_of(pagerank(graph)), Pointwise(DoubleNear(1e-8), serial_ranks(plain, 150)));
      EXPECT_THAT(whole_of(pagerank(graph, {.personal = {{9, 1}}, .single_precision = true})),
                  Pointwise(DoubleNear(1e-5), serial_ranks(plain, 150, jumps)));
    }
  }
}

TEST_F(Ranking, OneGraphServesTheLightestOfRepeatsTheirSumAndNeither) {
  const PlainGraph plain = generated("kronecker:scale=5,edgefactor=40");
  const WeightedGraph repeated = weighted(plain);
  const Graph graph(deal(context, repeated), {});
  EXPECT_THAT(whole_of(pagerank(graph, {.iterations = 3})),
              Pointwise(DoubleNear(1e-14), serial_ranks(repeated, 3)));
  EXPECT_THAT(whole_of(pagerank(graph, {.iterations = 3, .unweighted = true})),
              Pointwise(DoubleNear(1e-14), serial_ranks(plain, 3)));
  const SearchTree<> tree = tree_from(graph, 1);
  EXPECT_EQ(whole_of(tree.distances), serial_distances(repeated, 1));
}

TEST_F(Ranking, EqualWeightsCountWhereTheyRepeatOrAreZero) {
  for (const WeightedGraph& graph : {WeightedGraph{3, true, {{0, 1, 2}, {0, 2, 2}, {1, 0, 2}}},
                                     WeightedGraph{3, true, {{0, 1, 2}, {0, 2, 2}, {0, 1, 2}}},
                                     WeightedGraph{3, false, {{0, 1, 0}, {0, 2, 0}}}}) {
    EXPECT_THAT(whole_of(pagerank(Graph(deal(context, graph), {}))),
                Pointwise(DoubleNear(1e-8), serial_ranks(graph, 150)));
  }
}

// Only the proportions among a vertex's weights matter. The largest here add up to over 1e308.
TEST_F(Ranking, WeightsOfAnySizeWork) {
  const WeightedGraph usual = weighted(generated("kronecker:scale=5,directed=1"));
  WeightedGraph extreme = usual;
  for (auto& [from, to, weight] : extreme.edges)
    weight *= std::array{0x1p1020, 0x1p-1074, 1.0, 0x1p-200}.at(to_size(from % 4));
  const Entries edges = deal(context, extreme);
  for (const Plan& plan : some_plans()) {
    for (const bool single : {false, true}) {
      const PageRankOptions options{.single_precision = single};
      const VertexValues<double> ranks = pagerank(Graph(edges, plan), options);
      EXPECT_THAT(whole_of(ranks),
                  Pointwise(DoubleNear(single ? 1e-5 : 1e-8), serial_ranks(usual, 150)));
      EXPECT_EQ(check_pagerank(edges, ranks, options), std::nullopt);
    }
  }
}

TEST_F(Ranking, AWeightThatIsNoStrengthIsRefusedEvenAsARepeat) {
  for (const double bad : {-1.0, far, std::nan("")}) {
    for (const Index target : {1, 2}) {
      const Graph graph(deal(context, WeightedGraph{3, true, {{0, 1, 5}, {0, target, bad}}}), {});
      EXPECT_THAT([&] { pagerank(graph); },
                  fails_with(Fault::bad_input, fmt::format("has the weight {}, but", bad)));
      EXPECT_NO_THROW(pagerank(graph, {.unweighted = true}));
    }
  }
}

TEST_F(Ranking, ThreadsDoNotRace) {
  for (const bool weights : {false, true}) {
    const char* spec = weights ? "kronecker:scale=13,directed=1" : "kronecker:scale=13";
    const Entries edges = generate(context, *Generator::from_spec(spec), weights);
    for (const Plan& plan : racing_plans())
      EXPECT_EQ(check_pagerank(edges, pagerank(Graph(edges, plan))), std::nullopt);
  }
}

TEST_F(Ranking, ARunThatDoesNotConvergeThrowsAndKeepsItsLastRanks) {
  const PlainGraph plain = path(40, true);
  PageRank ranking(Graph(deal(context, plain), {}),
                   {.most_iterations = 2, .variant = PageRankVariant::power});
  EXPECT_THAT([&] { ranking.run(); }, fails_with(Fault::check_failed, "did not converge"));
  EXPECT_THAT(whole_of(ranking.ranks()), Pointwise(DoubleNear(1e-14), serial_ranks(plain, 2)));
}

TEST_F(Ranking, TheCheckGoesByTheWeights) {
  const PlainGraph plain = generated("kronecker:scale=5");
  const Entries edges = deal(context, weighted(plain));
  const VertexValues<double> with = dealt(serial_ranks(weighted(plain), 200));
  const VertexValues<double> without = dealt(serial_ranks(plain, 200));
  EXPECT_EQ(check_pagerank(edges, with), std::nullopt);
  EXPECT_NE(check_pagerank(edges, without), std::nullopt);
  EXPECT_NE(check_pagerank(edges, with, {.unweighted = true}), std::nullopt);
  EXPECT_EQ(check_pagerank(edges, without, {.unweighted = true}), std::nullopt);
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
