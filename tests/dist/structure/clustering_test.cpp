#include "skerry/clustering.hpp"

#include <set>

#include "skerry/degrees.hpp"
#include "support/analytics_test.hpp"
#include "support/hybrid.hpp"

namespace skerry::test {
namespace {

using detail::to_size;

struct PlainClustering {
  std::vector<double> coefficients;
  std::vector<Index> triangles;
};

PlainClustering serial_clustering(const PlainGraph& graph) {
  std::vector<std::set<Index>> out(to_size(graph.vertices));
  std::vector<std::set<Index>> near(out.size());
  for (const Tuple edge : graph.edges) {
    if (edge.is_loop()) continue;
    out[to_size(edge.row())].insert(edge.column());
    near[to_size(edge.row())].insert(edge.column());
    near[to_size(edge.column())].insert(edge.row());
  }
  if (!graph.directed) out = near;
  PlainClustering result;
  for (const std::set<Index>& neighbors : near) {
    double edges = 0;
    Index pairs = 0;
    for (const Index one : neighbors) {
      for (const Index other : near[to_size(one)]) {
        if (!neighbors.contains(other)) continue;
        ++pairs;
        edges += out[to_size(one)].contains(other) ? 1 : 0;
      }
    }
    const auto degree = static_cast<double>(neighbors.size());
    result.coefficients.push_back(edges / std::max(degree * (degree - 1), 1.0));
    result.triangles.push_back(pairs / 2);
  }
  return result;
}

class Corners : public AnalyticsTest {
 protected:
  void expect_right(const PlainGraph& plain, const std::vector<Plan>& plans) const {
    if (plans.empty()) return;
    const auto [coefficients, triangles] = serial_clustering(plain);
    const Entries edges = deal(context, plain);
    EXPECT_EQ(check_clustering(edges, {dealt(coefficients), dealt(triangles)}), std::nullopt);
    for (const Plan& plan : plans) {
      Clustering count(Graph(edges, plan));
      count.run();
      count.run();
      const LocalClustering found = count.result();
      EXPECT_EQ(whole_of(found.coefficients), coefficients) << plain.name << ' ' << describe(plan);
      EXPECT_EQ(whole_of(found.triangles), triangles) << plain.name << ' ' << describe(plan);
    }
  }
};

TEST_F(Corners, EveryGridAndDeviceCountsThem) {
  expect_right(generated("kronecker:scale=7,edgefactor=12,directed=1"), all_plans());
  for (const PlainGraph& plain : awkward_graphs()) expect_right(plain, some_plans());
  const ForcedHybrids hybrids(context);
  expect_right(generated("kronecker:scale=6,directed=1"), hybrids.plans());
}

// Its rows are longer than what a work-group holds at once.
TEST_F(Corners, ALargeCliqueIsWhollyClustered) {
  if (size > 2) GTEST_SKIP();
  PlainGraph clique{"clique", 800, false, {}};
  for (Index a = 0; a < clique.vertices; ++a) {
    for (Index b = 0; b < a; ++b) clique.edges.emplace_back(a, b);
  }
  for (const DeviceKind device : all_devices()) {
    const auto found = clustering(Graph(deal(context, clique), {.threads = 2, .device = {device}}));
    EXPECT_THAT(found.coefficients, testing::Each(1));
    EXPECT_THAT(found.triangles, testing::Each(799 * 798 / 2));
  }
}

TEST_F(Corners, TheCheckRejectsEitherColumn) {
  const Entries edges = deal(context, PlainGraph{"", 3, true, {{0, 1}, {1, 0}, {1, 2}, {2, 0}}});
  const auto passes = [&](const std::vector<double>& shares, const std::vector<Index>& counts) {
    return !check_clustering(edges, {dealt(shares), dealt(counts)});
  };
  EXPECT_TRUE(passes({0.5, 0.5, 1}, {1, 1, 1}));
  EXPECT_FALSE(passes({1, 1, 1}, {1, 1, 1}));
  EXPECT_FALSE(passes({0.5, 0.5, 1}, {1, 1, 2}));
}

TEST_F(Corners, DegreesCountDistinctEdgesAndALoopOnceEachWay) {
  const Entries edges = deal(context, PlainGraph{"", 4, true, {{0, 1}, {0, 1}, {0, 2}, {2, 2}}});
  for (const Plan& plan : some_plans()) {
    const VertexDegrees found = degrees(Graph(edges, plan));
    EXPECT_THAT(whole_of(found.in), testing::ElementsAre(0, 1, 2, 0)) << describe(plan);
    EXPECT_THAT(whole_of(found.out), testing::ElementsAre(2, 0, 1, 0)) << describe(plan);
    EXPECT_EQ(check_degrees(edges, found), std::nullopt);
  }
  EXPECT_NE(check_degrees(edges, {dealt<Index>({0, 2, 2, 0}), dealt<Index>({2, 0, 1, 0})}),
            std::nullopt);
}

}  // namespace
}  // namespace skerry::test
