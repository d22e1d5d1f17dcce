#include "skerry/all_pairs.hpp"

#include <map>

#include "support/analytics_test.hpp"

namespace skerry::test {
namespace {

using detail::to_size;
using testing::HasSubstr;

using Table = std::vector<std::vector<double>>;

Table serial_table(const WeightedGraph& graph) {
  Table table;
  for (Index source = 0; source < graph.vertices; ++source)
    table.push_back(serial_distances(graph, source));
  return table;
}

std::size_t wrong_in(const DistanceRows& rows, const Table& right) {
  std::size_t wrong = 0;
  for (std::size_t row = 0; row < rows.sources.size(); ++row) {
    for (Index target = 0; target < rows.vertices; ++target)
      wrong += rows.distance(row, target) != right[to_size(rows.sources[row])][to_size(target)];
  }
  return wrong;
}

class Pairs : public AnalyticsTest {
 protected:
  ApspSummary expect_right(const WeightedGraph& plain, const Table& right, const Plan& plan,
                           const ApspOptions& options) const {
    const Entries edges = deal(context, plain);
    AllPairs pairs(Graph(edges, plan), options);
    SCOPED_TRACE(fmt::format("{} {}", describe(plan), to_string(pairs.variant())));
    const ApspSummary summary = pairs.run();
    EXPECT_EQ(context.world().sum(pairs.rows().sources.size()), right.size());
    EXPECT_EQ(wrong_in(pairs.rows(), right), 0);
    return summary;
  }

  std::string fault_of(const std::vector<double>& distances,
                       const std::vector<std::int32_t>& predecessors = {}) const {
    const WeightedGraph plain{5, true, {{0, 1, 1}, {0, 2, 5}, {1, 2, 2}, {2, 3, 0}, {3, 2, 0}}};
    const DistanceRows rows{5,
                            false,
                            {0},
                            Buffer<double>(distances).as<std::byte>(),
                            Buffer<std::int32_t>(predecessors)};
    return check_distances(deal(context, plain), rows).value_or("");
  }
};

TEST_F(Pairs, AllVariantsAgreeOnEveryGridAndDeviceWithARaggedTile) {
  const WeightedGraph plain = weighted(generated("random:rows=139,columns=139,density=0.02"));
  const Table right = serial_table(plain);
  for (const Plan& plan : all_plans()) {
    for (const ApspVariant variant : {ApspVariant::sssp, ApspVariant::floyd_warshall,
                                      ApspVariant::min_plus, ApspVariant::recursive})
      expect_right(plain, right, plan, {.variant = variant});
  }
}

TEST_F(Pairs, NegativeWeightsAndSinglePrecisionWorkWithoutSimd) {
  const WeightedGraph plain = tilted(weighted(generated("mesh:27x5")));
  const Table right = serial_table(plain);
  for (Plan plan : some_plans()) {
    plan.limits.simd = false;
    for (const ApspVariant variant : {ApspVariant::sssp, ApspVariant::recursive})
      expect_right(plain, right, plan, {.variant = variant, .single_precision = true});
  }
}

TEST_F(Pairs, ProductsMayHaveMoreTermsThanAStage) {
  // A ring that goes from tile to tile.
  WeightedGraph plain{1100, true, {{1099, 3, 2}}};
  for (Index from = 3; from < 1099; from += 137) plain.edges.push_back({from, from + 137, 1});
  expect_right(plain, serial_table(plain), some_plans().front(),
               {.variant = size < 3 ? ApspVariant::min_plus : ApspVariant::recursive,
                .single_precision = true});
}

TEST_F(Pairs, TinyGraphsHaveTheirDiagonals) {
  for (const Index vertices : {0, 1, 2}) {
    const WeightedGraph plain{vertices, true, {}};
    for (const Plan& plan : some_plans()) {
      for (const ApspVariant variant : {ApspVariant::sssp, ApspVariant::floyd_warshall,
                                        ApspVariant::min_plus, ApspVariant::recursive})
        expect_right(plain, serial_table(plain), plan, {.variant = variant});
    }
  }
}

TEST_F(Pairs, InfiniteTilesAreSkippedAndSquaringStopsEarly) {
  const WeightedGraph plain{Index{3} * 128, true, {{0, 1, 2}, {1, 2, 0}}};
  const Table right = serial_table(plain);
  for (const Plan& plan : some_plans()) {
    const ApspSummary summary =
        expect_right(plain, right, plan, {.variant = ApspVariant::min_plus});
    EXPECT_EQ(summary.rounds, 2);
    EXPECT_EQ(summary.tile_products, 2 * 3);
  }
}

TEST_F(Pairs, TilesAreStreamedThroughASmallDevice) {
  if (size > 2) GTEST_SKIP() << "each rank's tiles would fit";
  const WeightedGraph plain = weighted(generated("random:rows=530,columns=530,density=0.003"));
  const Table right = serial_table(plain);
  for (Plan plan : some_plans()) {
    plan.limits = {.memory = 700'000, .unified_memory = false};
    for (const ApspVariant variant : {ApspVariant::floyd_warshall, ApspVariant::recursive}) {
      EXPECT_EQ(expect_right(plain, right, plan, {.variant = variant, .single_precision = true})
                    .streamed_tiles,
                plan.device.kind != DeviceKind::cpu);
    }
  }
}

TEST_F(Pairs, StreamedRowsComeOnceEachFromSmallShards) {
  const WeightedGraph plain = weighted(generated("uniform:scale=7,degree=10"));
  const Table right = serial_table(plain);
  for (Plan plan : plans_with_small_shards()) {
    plan.threads = 1;
    plan.limits.allocation = 1 << 16;
    std::vector<Index> times(right.size());
    const ApspSummary summary =
        AllPairs(Graph(deal(context, plain), plan)).stream([&](const DistanceRows& rows) {
          EXPECT_EQ(wrong_in(rows, right), 0);
          for (const Index source : rows.sources) ++times[to_size(source)];
        });
    context.world().sum_each<Index>(times);
    EXPECT_THAT(times, testing::Each(1));
    EXPECT_GT(summary.rounds, 1);
  }
}

TEST_F(Pairs, EachRouteAddsUpToItsDistance) {
  const WeightedGraph plain = tilted(weighted(generated("uniform:scale=5,degree=2,directed=1")));
  std::map<std::pair<Index, Index>, double> lightest;
  for (const auto& [from, to, weight] : plain.arcs()) {
    double& known = lightest.try_emplace({from, to}, weight).first->second;
    known = std::min(known, weight);
  }
  const Entries edges = deal(context, plain);
  for (const Plan& plan : some_plans()) {
    for (const ApspOptions& options : {ApspOptions{},
                                       {.predecessors = true},
                                       {.variant = ApspVariant::recursive, .predecessors = true}}) {
      AllPairs pairs(Graph(edges, plan), options);
      pairs.run();
      EXPECT_EQ(check_distances(edges, pairs.rows()), std::nullopt);
      for (Index to = 0; to < plain.vertices; to += 5) {
        const Index from = 3 * to % plain.vertices;
        const std::vector<Index> route = pairs.route(from, to);
        double length = route.empty() || route.front() != from || route.back() != to ? far : 0;
        for (std::size_t i = 1; i < route.size(); ++i)
          length += lightest.at({route[i - 1], route[i]});
        EXPECT_EQ(length, pairs.distance(from, to));
      }
    }
  }
}

TEST_F(Pairs, ANegativeCycleAnywhereIsNamed) {
  const Graph graph(deal(context, WeightedGraph{5, true, {{0, 1, 1}, {4, 4, -1}, {4, 2, 1}}}), {});
  for (const ApspVariant variant : {ApspVariant::sssp, ApspVariant::floyd_warshall})
    EXPECT_THAT([&] { AllPairs(graph, {.variant = variant}); },
                fails_with(Fault::bad_input, "negative cycle, through the vertex 4"));
}

TEST_F(Pairs, TheCheckRejectsEachKindOfWrongRow) {
  EXPECT_EQ(fault_of({0, 1, 3, 3, far}), "");
  EXPECT_EQ(fault_of({0, 1, 3, 3, far}, {0, 0, 1, 2, -1}), "");
  EXPECT_THAT(fault_of({0, 1, 5, 5, far}), HasSubstr("by way of index 1"));
  EXPECT_THAT(fault_of({0, 1, 2, 2, far}), HasSubstr("which no path has"));
  EXPECT_THAT(fault_of({0, 1, 3, far, far}), HasSubstr("index 3 has"));
  EXPECT_THAT(fault_of({1, 2, 4, 4, far}), HasSubstr("must be 0"));
  EXPECT_THAT(fault_of({0, 1, 3, 3, far}, {0, 0, 3, 2, -1}), HasSubstr("its predecessors"));
}

}  // namespace
}  // namespace skerry::test
