#include "skerry/sssp.hpp"

#include <cmath>

#include "skerry/tree_checker.hpp"
#include "support/analytics_test.hpp"
#include "support/hybrid.hpp"

namespace skerry::test {
namespace {

constexpr std::array all_sssp_variants{SsspVariant::delta_stepping, SsspVariant::bellman_ford};

class ShortestPaths : public AnalyticsTest {
 protected:
  void expect_right(const WeightedGraph& plain, const Plan& plan, const SsspOptions& options,
                    const std::vector<Index>& sources) const {
    const Entries edges = deal(context, plain);
    Sssp search(Graph(edges, plan), options);
    for (const Index source : sources) {
      SCOPED_TRACE(
          fmt::format("{} {} from {}", describe(plan), to_string(search.variant()), source));
      search.run(source);
      const SearchTree<> tree = search.tree();
      EXPECT_EQ(whole_of(tree.distances), serial_distances(plain, source));
      EXPECT_EQ(check_sssp(edges, tree).fault, std::nullopt);
    }
  }

  void expect_no_race(const char* spec) const {
    const Entries edges = generate(context, *Generator::from_spec(spec));
    for (const Plan& plan : racing_plans()) {
      const Graph graph(edges, plan);
      for (const SsspVariant variant : all_sssp_variants) {
        Sssp search(graph, {.variant = variant, .single_precision = true, .expected_runs = 64});
        for (const Index source : {0, 1, 2}) {
          search.run(source);
          EXPECT_EQ(check_sssp(edges, search.tree()).fault, std::nullopt);
        }
      }
    }
  }

  std::string fault_of(const std::vector<double>& distances,
                       const std::vector<Index>& parents) const {
    const WeightedGraph plain{5, true, {{0, 1, 1}, {0, 2, 5}, {1, 2, 2}, {2, 3, 0}, {3, 2, 0}}};
    const SearchTree<> tree = dealt_tree(distances, parents);
    const Entries edges = deal(context, plain);
    const std::optional<std::string> fault = check_sssp(edges, tree).fault;
    if (built_with_opencl() && size == 1) {
      TreeChecker checker(edges, Graph(edges, {.device = {DeviceKind::opencl}}));
      EXPECT_EQ(checker.check_distances(tree).fault, fault);
      EXPECT_TRUE(checker.has_used_device());
    }
    return fault.value_or("");
  }
};

TEST_F(ShortestPaths, EveryVariantGridAndDeviceFindsThem) {
  for (const PlainGraph& plain : awkward_graphs()) {
    SCOPED_TRACE(plain.name);
    const Index source = plain.edges.empty() ? 1 : plain.edges.back().row();
    for (const Plan& plan : plans_for(plain)) {
      for (const SsspVariant variant : all_sssp_variants)
        expect_right(weighted(plain), plan, {.variant = variant}, {0, source});
    }
  }
}

TEST_F(ShortestPaths, NeitherWidthNorPrecisionNorShardsChangeThem) {
  const WeightedGraph plain = weighted(generated("uniform:scale=8,degree=12"));
  for (const Plan& plan : plans_with_small_shards()) {
    expect_right(plain, plan, {.bucket_width = 1e-9}, {3});
    expect_right(plain, plan, {.single_precision = true, .bucket_width = 1e9}, {3});
  }
}

TEST_F(ShortestPaths, RanksRunAheadThroughThinBuckets) {
  if (size == 1) GTEST_SKIP();
  const WeightedGraph plain = weighted(path(3000, false));
  const Plan plan{.grid = GridShape{size, 1}, .order = Order::natural};
  expect_right(plain, plan, {.bucket_width = 1}, {0, 1700});
  // Nearly every vertex has a bucket of its own.
  EXPECT_LT(Sssp(Graph(deal(context, plain), plan), {.bucket_width = 1}).run(0), 100);
}

// These are dense enough for a cutoff, and the tail lies beyond it.
TEST_F(ShortestPaths, VerticesBeyondTheCutoffFindTheirOwnWays) {
  for (const char* spec :
       {"kronecker:scale=9,edgefactor=24", "uniform:scale=8,degree=40,directed=1"}) {
    WeightedGraph plain = weighted(generated(spec));
    for (std::size_t i = 0; i < plain.edges.size(); ++i)
      plain.edges[i].weight = static_cast<double>(detail::mix(i) % 1000);
    const Index hub = plain.edges.front().from;
    plain.edges.push_back({hub, plain.vertices, 900});
    for (int i = 0; i < 5; ++i, ++plain.vertices)
      plain.edges.push_back({plain.vertices, plain.vertices + 1, 400});
    ++plain.vertices;
    for (const Plan& plan : all_plans()) {
      expect_right(plain, plan, {.expected_runs = 64}, {hub, plain.vertices - 1});
      expect_right(plain, plan,
                   {.single_precision = true, .bucket_width = 500, .expected_runs = 64}, {hub});
    }
  }
}

TEST_F(ShortestPaths, AHybridMayChangeSidesAfterAnyRound) {
  const ForcedHybrids hybrids(context);
  WeightedGraph dense = weighted(generated("kronecker:scale=8,edgefactor=32,tail=2x5"));
  for (std::size_t i = 0; i < dense.edges.size(); ++i)
    dense.edges[i].weight = static_cast<double>(detail::mix(i) % 1000);
  const WeightedGraph negative = tilted(weighted(generated("mesh:22x3")));
  for (const Plan& plan : hybrids.plans()) {
    expect_right(dense, plan, {.bucket_width = 40, .expected_runs = 64},
                 {dense.edges.front().from, 260});
    expect_right(negative, plan, {}, {0, 44});
  }
  hybrids.expect_both_have_worked();
}

// Each pendant is beyond the cutoff, and finds its way by the distance of one mirror.
TEST_F(ShortestPaths, AHybridHandsOverWhatItHasHeardFromOtherRanks) {
  if (!built_with_opencl() || context.world().size() > 4) GTEST_SKIP();
  WeightedGraph plain = weighted(generated("kronecker:scale=9,edgefactor=48"));
  for (std::size_t i = 0; i < plain.edges.size(); ++i)
    plain.edges[i].weight = static_cast<double>(detail::mix(i) % 1000);
  for (Index i = 0; i < plain.vertices; ++i)
    plain.edges.push_back({i, plain.vertices + (i ^ 1), 900});
  plain.vertices *= 2;
  for (const int turn_length : {3, 5}) {
    const Plan plan{.grid = GridShape{context.world().size(), 1},
                    .device = {DeviceKind::hybrid},
                    .limits = {.unified_memory = false},
                    .tuning = {.sharing = {.turn_length = turn_length}}};
    expect_right(plain, plan, {}, {plain.edges.front().from});
  }
}

TEST_F(ShortestPaths, AGraphThatIsPlannedForBucketsKeepsItsDirections) {
  const WeightedGraph plain = weighted(generated("kronecker:scale=7,directed=1"));
  for (Plan plan : some_plans()) {
    plan.variant = "delta-stepping";
    for (const SsspVariant variant : all_sssp_variants)
      expect_right(plain, plan, {.variant = variant, .expected_runs = 64}, {plain.edges[0].from});
  }
  const Graph negative(deal(context, WeightedGraph{3, true, {{2, 1, -1}}}),
                       {.variant = "delta-stepping"});
  EXPECT_THAT([&] { Sssp{negative}; }, fails_with(Fault::bad_input, "from 2 to 1"));
}

TEST_F(ShortestPaths, ThreadsDoNotRace) {
  expect_no_race("uniform:scale=13,degree=8");
}

TEST_F(ShortestPaths, ThreadsDoNotRaceAcrossACutoff) {
  expect_no_race("kronecker:scale=14,edgefactor=8");
}

TEST_F(ShortestPaths, ParentsFormATreeAmongCyclesThatWeighNothing) {
  WeightedGraph plain = weighted(generated("mesh:6x6,points=9"));
  for (WeightedEdge& edge : plain.edges) edge.weight = 0;
  for (const Plan& plan : all_plans()) {
    expect_right(plain, plan, {}, {14});
    expect_right(tilted(plain), plan, {}, {14});
  }
}

TEST_F(ShortestPaths, NegativeWeightsTakeBellmanFord) {
  const WeightedGraph plain = tilted(weighted(generated("mesh:30x3")));
  for (const Plan& plan : all_plans()) expect_right(plain, plan, {}, {0, 44});
  const Graph graph(deal(context, WeightedGraph{3, true, {{0, 1, 2}, {1, 2, -1.5}}}), {});
  EXPECT_EQ(Sssp(graph).variant(), SsspVariant::bellman_ford);
  EXPECT_THAT([&] { Sssp(graph, {.variant = SsspVariant::delta_stepping}); },
              fails_with(Fault::bad_input, "the edge from 1 to 2 has the weight -1.5"));
}

// The buckets are as wide as most weights at first.
TEST_F(ShortestPaths, MostWeightsMayBeHuge) {
  constexpr Index chain = 500;
  WeightedGraph plain{4 * chain, true, {}};
  for (Index i = 0; i + 2 < chain; ++i) {
    plain.edges.push_back({i, i + 1, 1});
    plain.edges.push_back({i, i + 2, 3});
    for (const Index part : {1, 2, 3}) plain.edges.push_back({i / 8, part * chain + i, 1e9});
    plain.edges.push_back({chain + i, 2 * chain + i / 2, 1e9});
  }
  for (const Plan& plan : some_plans()) expect_right(plain, plan, {}, {0, 7});
}

// So many wait far ahead that a device parks them. A path then brings some nearer, and the others
// come due in three groups.
TEST_F(ShortestPaths, FarVerticesWaitUntilTheyAreDue) {
  constexpr Index near = 20;
  WeightedGraph plain{size == 1 ? 150'000 : 6000, true, {}};
  for (Index i = 1; i < near; ++i) plain.edges.push_back({i - 1, i, 1});
  for (Index i = near; i + 1 < plain.vertices; i += 2) {
    plain.edges.push_back({0, i, i % 3 == 0 ? 1e3 : i % 3 == 1 ? 1e6 : 1e9});
    plain.edges.push_back({i, i + 1, 1});
    if (i % 7 == 0) plain.edges.push_back({near / 2, i, 2});
  }
  for (const Plan& plan : some_plans()) expect_right(plain, plan, {.bucket_width = 1}, {0});
}

TEST_F(ShortestPaths, BucketsWidenAgainAfterALightChain) {
  constexpr Index chain = 3000;
  WeightedGraph plain = weighted(generated("uniform:scale=11,degree=4,directed=1"));
  for (std::size_t i = 0; i < plain.edges.size(); ++i)
    plain.edges[i].weight = 1 + static_cast<double>(detail::mix(i) % 4096) / 64;
  const Index first = std::exchange(plain.vertices, plain.vertices + chain);
  for (Index i = first; i + 2 < plain.vertices; ++i) {
    plain.edges.push_back({i + 2, i + 1, 0x1p-20});
    plain.edges.push_back({i + 2, i, 0x3p-20});
  }
  plain.edges.push_back({first, plain.edges.front().from, 1});
  const Graph alone(deal(MPI_COMM_SELF, plain), {.threads = 1, .order = Order::natural});
  Sssp search(alone, {.bucket_width = 8});
  const int rounds = search.run(plain.vertices - 1);
  EXPECT_GT(rounds, 100) << "they have not narrowed";
  EXPECT_LT(rounds, 1200);
  EXPECT_EQ(listed(search.tree().distances), serial_distances(plain, plain.vertices - 1));
}

// Short cuts have fewer edges, and are longer.
WeightedGraph overtaking_chains() {
  constexpr Index length = 150;
  WeightedGraph plain{1 + 12 * length, true, {}};
  for (Index first = 1; first < plain.vertices; first += length) {
    plain.edges.push_back({0, first, 0.5});
    for (Index i = first; i + 2 < first + length; ++i) {
      plain.edges.push_back({i, i + 1, -1});
      plain.edges.push_back({i, i + 2, -1});
    }
  }
  // So that each row has its short cut first.
  for (WeightedEdge& edge : plain.edges) {
    for (Index* end : {&edge.from, &edge.to}) *end = (plain.vertices - *end) % plain.vertices;
  }
  return plain;
}

TEST_F(ShortestPaths, BoundsFromATopologicalOrderLoseNoPath) {
  const WeightedGraph acyclic = overtaking_chains();
  WeightedGraph cyclic = acyclic;
  for (Index i = 2; i < cyclic.vertices; i += 3) cyclic.edges.push_back({i - 1, i, 2});
  WeightedGraph endless = acyclic;
  endless.edges.push_back({11, 16, 4});
  for (const Plan& plan : some_plans()) {
    if (size > 2 && plan.device.kind != DeviceKind::cpu) continue;
    expect_right(acyclic, plan, {}, {0, 147});
    expect_right(cyclic, plan, {.single_precision = true}, {0});
    EXPECT_THAT([&] { sssp(Graph(deal(context, endless), plan), 0); },
                fails_with(Fault::bad_input, "cycle, through the vertex 1"));
  }
  const Graph alone(deal(MPI_COMM_SELF, acyclic), {.threads = 1, .order = Order::natural});
  EXPECT_GT(Sssp(alone).run(0), 200) << "it has not started again";
}

TEST_F(ShortestPaths, ANegativeCycleIsAnErrorOnlyWithinReach) {
  const WeightedGraph plain{
      7, true, {{0, 1, 1}, {1, 2, 1}, {2, 3, -2}, {3, 2, 1}, {3, 6, 1}, {4, 5, 1}, {5, 6, 1}}};
  for (const Plan& plan : all_plans()) {
    const Graph graph(deal(context, plain), plan);
    EXPECT_THAT([&] { sssp(graph, 0); },
                testing::AnyOf(fails_with(Fault::bad_input, "cycle, through the vertex 2"),
                               fails_with(Fault::bad_input, "cycle, through the vertex 3")));
    expect_right(plain, plan, {}, {4});
    const Graph loop(deal(context, WeightedGraph{2, true, {{1, 1, -1}}}), plan);
    EXPECT_THAT([&] { sssp(loop, 1); }, fails_with(Fault::bad_input, "through the vertex 1"));
  }
}

TEST_F(ShortestPaths, SinglePrecisionMakesNoCycleNegative) {
  const WeightedGraph plain{3, true, {{0, 1, 0.70000001}, {1, 2, -0.6}, {2, 0, -0.1}}};
  for (const Plan& plan : some_plans()) {
    const SearchTree<> tree =
        tree_from(Graph(deal(context, plain), plan), 0, {.single_precision = true});
    EXPECT_NEAR(whole_of(tree.distances)[2], 0.1, 1e-6);
  }
}

TEST_F(ShortestPaths, AHubMayHaveSeveralPiecesOfEdges) {
  for (const Plan& plan : some_plans()) expect_right(weighted(star(5000, 7)), plan, {}, {3});
}

TEST_F(ShortestPaths, ANanIsRefusedEvenAmongRepeats) {
  for (const std::size_t place : {0U, 1U, 2U}) {
    WeightedGraph plain{3, true, {{1, 2, 1}, {1, 2, 2}, {1, 2, 3}}};
    plain.edges[place].weight = std::nan("");
    EXPECT_THAT([&] { sssp(Graph(deal(context, plain), {}), 0); },
                fails_with(Fault::bad_input, "the edge from 1 to 2 has the weight nan"));
  }
}

TEST_F(ShortestPaths, TheCheckRejectsEachKindOfWrongTree) {
  using testing::HasSubstr;
  EXPECT_EQ(fault_of({0, 1, 3, 3, far}, {0, 0, 1, 2, -1}), "");
  EXPECT_THAT(fault_of({0, 1, 5, 5, far}, {0, 0, 0, 2, -1}), HasSubstr("by way of index 1"));
  EXPECT_THAT(fault_of({0, 1, 2, 2, far}, {0, 0, 1, 2, -1}), HasSubstr("no edge from its parent"));
  EXPECT_THAT(fault_of({0, 1, 3, 3, far}, {0, 0, 3, 2, -1}), HasSubstr("never lead"));
  EXPECT_THAT(fault_of({0, 1, 3, far, far}, {0, 0, 1, -1, -1}), HasSubstr("index 3"));
  EXPECT_THAT(fault_of({0, 1, 3, 3, 4}, {0, 0, 1, 2, 3}), HasSubstr("index 4"));
  EXPECT_THAT(fault_of({1, 2, 4, 4, far}, {0, 0, 1, 2, -1}), HasSubstr("index 0 cannot"));
  EXPECT_THAT(fault_of({0, 1, 3, 3, 9}, {0, 0, 1, 2, -1}), HasSubstr("index 4"));
  EXPECT_THAT(fault_of({0, 1, 3, 3, far}, {0, 0, 1, 5, -1}), HasSubstr("index 3"));
  EXPECT_THAT(fault_of({0, 1, 3, NAN, far}, {0, 0, 1, 2, -1}), HasSubstr("index 3"));
}

}  // namespace
}  // namespace skerry::test
