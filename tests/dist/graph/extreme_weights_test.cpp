#include "skerry/all_pairs.hpp"
#include "skerry/routes.hpp"
#include "support/analytics_test.hpp"

namespace skerry::test {
namespace {

class ExtremeWeights : public AnalyticsTest {
 protected:
  static constexpr std::array variants{ApspVariant::sssp, ApspVariant::floyd_warshall,
                                       ApspVariant::min_plus, ApspVariant::recursive};

  Entries edges_of(const std::vector<WeightedEdge>& edges) const {
    return deal(context, WeightedGraph{5, true, edges});
  }

  static auto overflows() { return fails_with(Fault::bad_input, "overflows"); }
};

TEST_F(ExtremeWeights, AllPairsKeepTheDigitsOfASearchBesideAHugeNegativeOne) {
  for (const auto& [heavy, single] : {std::pair(-1e17, false), {-0.75, false}, {-0x1p30, true}}) {
    const double light = heavy < -1 ? 1 : 1e-20;
    const Entries edges =
        edges_of({{0, 1, heavy}, {1, 2, light}, {1, 3, 4 * light}, {2, 3, light}});
    for (const Plan& plan : some_plans()) {
      const Graph graph(edges, plan);
      for (const ApspVariant variant : variants) {
        AllPairs pairs(graph, {variant, single, /*predecessors=*/true});
        pairs.run();
        EXPECT_EQ(pairs.distance(0, 1), heavy);
        EXPECT_EQ(pairs.distance(1, 2), light);
        EXPECT_EQ(pairs.distance(1, 3), 2 * light);
        EXPECT_THAT(pairs.route(1, 3), testing::ElementsAre(1, 2, 3));
        EXPECT_EQ(check_distances(edges, pairs.rows()), std::nullopt);
      }
    }
  }
}

TEST_F(ExtremeWeights, TheCheckOfAllPairsIsNotBluntedByOne) {
  const std::vector row{far, 0.0, 16.0, far, far};
  const DistanceRows rows{5, false, {1}, Buffer<double>(row).as<std::byte>()};
  EXPECT_NE(check_distances(edges_of({{0, 1, -1e17}, {1, 2, 1}}), rows), std::nullopt);
}

TEST_F(ExtremeWeights, TheLargestAreTakenWhileNoDistanceOverflows) {
  for (const double last : {1e308, -1e308}) {
    const Entries edges = edges_of({{0, 1, 1e308}, {1, 2, 1e308}, {0, 2, 1e308}, {3, 2, last}});
    for (const Plan& plan : all_plans()) {
      const Graph graph(edges, plan);
      const SearchTree<> tree = tree_from(graph, 0);
      EXPECT_THAT(whole_of(tree.distances), testing::ElementsAre(0, 1e308, 1e308, far, far));
      EXPECT_EQ(check_sssp(edges, tree).fault, std::nullopt);
      EXPECT_EQ(shortest_paths(graph, 1, 2, 3).at(0).length, 1e308);
      for (const ApspVariant variant : {ApspVariant::sssp, ApspVariant::floyd_warshall}) {
        AllPairs pairs(graph, {.variant = variant});
        pairs.run();
        EXPECT_EQ(pairs.distance(0, 2), 1e308);
        EXPECT_EQ(check_distances(edges, pairs.rows()), std::nullopt);
      }
    }
  }
}

TEST_F(ExtremeWeights, ADistanceThatOverflowsIsNotTakenForUnreached) {
  for (const auto& [weight, single] : {std::pair(1e308, false), {-1e308, false}, {3e38, true}}) {
    for (const Plan& plan : all_plans()) {
      const Graph graph(edges_of({{0, 4, weight}, {4, 2, weight}}), plan);
      const bool in_single = single;
      EXPECT_THAT([&] { sssp(graph, 0, {.single_precision = in_single}); },
                  fails_with(Fault::bad_input, "vertex 2 overflows"));
      for (const ApspVariant variant : {ApspVariant::sssp, ApspVariant::recursive}) {
        const auto run = [&] {
          AllPairs pairs(graph, {variant, in_single});
          pairs.run();
          pairs.rows();
        };
        EXPECT_THAT(run, overflows());
      }
    }
  }
  const std::vector<Index> parents{0, -1, -1, -1, 0};
  const SearchTree<> cut_short = dealt_tree({0, far, far, far, 1e308}, parents);
  EXPECT_NE(check_sssp(edges_of({{0, 4, 1e308}, {4, 2, 1e308}}), cut_short).fault, std::nullopt);
}

TEST_F(ExtremeWeights, ALaterPathIsRightOrRefused) {
  const Graph long_way(edges_of({{0, 2, 1}, {0, 1, 1e308}, {1, 2, 1e308}}), {});
  EXPECT_EQ(shortest_paths(long_way, 0, 2, 1).at(0).length, 1);
  EXPECT_THAT([&] { shortest_paths(long_way, 0, 2, 2); }, overflows());

  const auto beside = [&](double heavy) {
    return Graph(edges_of({{0, 4, heavy}, {0, 1, 1}, {1, 4, 2}, {0, 2, 1}, {2, 4, 1}}), {});
  };
  EXPECT_EQ(shortest_paths(beside(-1e12), 0, 4, 2).at(1).length, 2);
  EXPECT_THAT([&] { shortest_paths(beside(-1e17), 0, 4, 2); },
              fails_with(Fault::bad_input, "weights of path 2"));
}

}  // namespace
}  // namespace skerry::test
