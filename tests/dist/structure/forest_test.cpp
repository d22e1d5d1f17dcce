#include "skerry/forest.hpp"

#include <numeric>

#include "support/analytics_test.hpp"
#include "support/files.hpp"

namespace skerry::test {
namespace {

using detail::to_size;

double kruskal_weight(WeightedGraph graph) {
  std::ranges::sort(graph.edges, {}, &WeightedEdge::weight);
  std::vector<Index> tree(to_size(graph.vertices));
  std::iota(tree.begin(), tree.end(), 0);
  double sum = 0;
  for (const auto& [from, to, weight] : graph.edges) {
    const Index old = tree[to_size(from)];
    const Index joined = tree[to_size(to)];
    if (old != joined) sum += weight;
    std::ranges::replace(tree, old, joined);
  }
  return sum;
}

class Forests : public AnalyticsTest {
 protected:
  void expect_right(const WeightedGraph& plain, const std::vector<Plan>& plans) const {
    const Entries edges = deal(context, plain);
    Lines first;
    for (const Plan& plan : plans) {
      Forest search(Graph(edges, plan));
      search.run();
      search.run();
      const Entries forest = search.edges();
      if (&plan == plans.data()) {
        const auto& weights = std::get<Buffer<double>>(forest.values);
        EXPECT_EQ(context.world().sum(std::reduce(weights.begin(), weights.end())),
                  kruskal_weight(plain));
        EXPECT_EQ(check_forest(edges, forest), std::nullopt);
        first = test::listed(forest);
      }
      EXPECT_EQ(test::listed(forest), first) << describe(plan);
      if (search.variant() == ForestVariant::boruvka) continue;
      Forest other(Graph(edges, plan), ForestVariant::boruvka);
      other.run();
      EXPECT_EQ(test::listed(other.edges()), first) << describe(plan);
    }
  }
};

TEST_F(Forests, EveryGridAndDeviceFindsTheSame) {
  for (const PlainGraph& plain : awkward_graphs()) expect_right(weighted(plain), plans_for(plain));
  WeightedGraph even = weighted(generated("uniform:scale=7,degree=3,directed=1"));
  for (WeightedEdge& edge : even.edges) edge.weight = 2;
  expect_right(even, all_plans());
  expect_right(tilted(weighted(generated("mesh:9x9"))), some_plans());
}

TEST_F(Forests, ThreadsDoNotRace) {
  if (racing_plans().empty()) return;
  expect_right(weighted(generated("kronecker:scale=11,edgefactor=16")), racing_plans());
}

TEST_F(Forests, OnlyALoopMayWeighNaN) {
  const double nan = std::numeric_limits<double>::quiet_NaN();
  const auto forest_of = [&](const WeightedGraph& plain) {
    return test::listed(minimum_spanning_forest(Graph(deal(context, plain), {})));
  };
  EXPECT_EQ(forest_of({2, true, {{0, 0, nan}, {1, 0, far}}}), Lines{"0>1=inf"});
  const WeightedGraph bad{2, true, {{1, 0, nan}}};
  EXPECT_THAT([&] { forest_of(bad); },
              fails_with(Fault::bad_input, "from 1 to 0 has the weight nan"));
}

TEST_F(Forests, TheCheckRejectsEachKindOfWrongAnswer) {
  const Entries edges = deal(context, WeightedGraph{3, true, {{0, 1, 1}, {2, 1, 2}, {0, 2, 3}}});
  const auto fault_of = [&](const std::vector<WeightedEdge>& forest) {
    return check_forest(edges, deal(context, WeightedGraph{3, false, forest})).value_or("");
  };
  EXPECT_EQ(fault_of({{0, 1, 1}, {1, 2, 2}}), "");
  EXPECT_THAT(fault_of({{0, 1, 2}, {1, 2, 1}}), testing::HasSubstr("does not weigh"));
  EXPECT_THAT(fault_of({{0, 1, 1}, {0, 1, 1}}), testing::HasSubstr("a cycle"));
  EXPECT_THAT(fault_of({{0, 1, 1}}), testing::HasSubstr("needs 2"));
  EXPECT_THAT(fault_of({{0, 1, 1}, {0, 2, 3}}), testing::HasSubstr("a lighter forest"));
}

}  // namespace
}  // namespace skerry::test
