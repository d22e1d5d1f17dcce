#include "skerry/betweenness.hpp"

#include <cmath>
#include <map>
#include <numeric>

#include "skerry/lanes.hpp"
#include "support/analytics_test.hpp"
#include "support/errors.hpp"

namespace skerry::test {
namespace {

using detail::to_size;

// By the definition, from every pair's distance and number of paths.
std::vector<double> serial_betweenness(const WeightedGraph& graph) {
  const std::size_t n = to_size(graph.vertices);
  std::map<std::pair<std::size_t, std::size_t>, double> lightest;
  for (const auto& [from, to, weight] : graph.arcs()) {
    double& known = lightest.try_emplace({to_size(from), to_size(to)}, weight).first->second;
    known = std::min(known, weight);
  }
  std::vector<std::vector<double>> distance;
  std::vector paths(n, std::vector<double>(n));
  for (std::size_t s = 0; s < n; ++s) {
    const std::vector<double>& own =
        distance.emplace_back(serial_distances(graph, static_cast<Index>(s)));
    std::multimap<double, std::pair<std::size_t, std::size_t>> tight;
    for (const auto& [ends, weight] : lightest) {
      if (own[ends.first] < far && own[ends.first] + weight == own[ends.second])
        tight.emplace(own[ends.first], ends);
    }
    paths[s][s] = 1;
    for (const auto& [near, ends] : tight) paths[s][ends.second] += paths[s][ends.first];
  }
  std::vector<double> sums(n);
  for (std::size_t v = 0; v < n; ++v) {
    for (std::size_t s = 0; s < n; ++s) {
      for (std::size_t t = 0; t < n; ++t) {
        if (s != v && t != v && paths[s][t] > 0 &&
            distance[s][v] + distance[v][t] == distance[s][t])
          sums[v] += paths[s][v] * paths[v][t] / paths[s][t] / (graph.directed ? 1 : 2);
      }
    }
  }
  return sums;
}

WeightedGraph with_lengths(const PlainGraph& plain, int kinds) {
  WeightedGraph graph = weighted(plain);
  for (WeightedEdge& edge : graph.edges) edge.weight = 1 + std::fmod(edge.weight, kinds);
  return graph;
}

class Centrality : public AnalyticsTest {
 protected:
  static auto is_near(const std::vector<double>& right) {
    return testing::Pointwise(testing::DoubleNear(1e-7), right);
  }

  void expect_right(const WeightedGraph& plain, const std::vector<Plan>& plans) const {
    const std::vector<double> right = serial_betweenness(plain);
    const Entries edges = deal(context, plain);
    for (const Plan& plan : plans) {
      const Graph graph(edges, plan);
      Betweenness centrality(graph);
      centrality.run();
      EXPECT_THAT(whole_of(centrality.values()), is_near(right)) << describe(plan);
      if (&plan == plans.data()) {
        EXPECT_EQ(check_betweenness(edges, dealt(right), centrality.sources()), std::nullopt);
      }
      if (centrality.variant() == BetweennessVariant::lanes) continue;
      EXPECT_THAT(whole_of(betweenness(graph, {.variant = BetweennessVariant::lanes})),
                  is_near(right));
    }
  }
};

TEST_F(Centrality, EveryGridAndDeviceFindsIt) {
  for (const int kinds : {1, 3}) {
    expect_right(with_lengths(generated("kronecker:scale=6,edgefactor=3,directed=1"), kinds),
                 all_plans());
    expect_right(with_lengths(generated("mesh:6x4"), kinds), some_plans());
  }
  expect_right({2, true, {{0, 0, 1}}}, some_plans());
}

// Each link of the chain doubles the paths, to 2^1100.
TEST_F(Centrality, CountsOfPathsDoNotOverflow) {
  if (size > 2) GTEST_SKIP();
  constexpr Index links = 1100;
  for (const double last : {1, 2}) {
    WeightedGraph chain{3 * links + 2, true, {{3 * links, 3 * links + 1, last}}};
    for (Index joint = 0; joint < 3 * links; joint += 3) {
      for (const Index side : {joint + 1, joint + 2})
        chain.edges.insert(chain.edges.end(), {{joint, side, 1}, {side, joint + 3, 1}});
    }
    const Entries edges = deal(context, chain);
    for (const DeviceKind device : size == 1 ? all_devices() : std::vector{DeviceKind::cpu}) {
      const Graph graph(edges, {.device = {device}});
      std::int64_t seed = 1;
      while (Betweenness(Graph(edges, {}), {.sample = 1, .seed = seed}).sources()[0] > 200) ++seed;
      Betweenness centrality(graph, {.sample = 1, .seed = seed});
      centrality.run();
      // The source reaches the last vertex, and no other, through the last joint.
      EXPECT_NEAR(centrality.values().at(3 * links), 3 * links + 1, 1e-6);
      EXPECT_EQ(check_betweenness(edges, centrality.values(), centrality.sources()), std::nullopt);
    }
  }
}

TEST_F(Centrality, ASampleIsTheSameOnEveryPlanAndIsScaledUp) {
  PlainGraph ring = path(40, true);
  ring.edges.emplace_back(39, 0);
  const Graph alone(deal(MPI_COMM_SELF, ring), {});
  const std::vector<Index> sources = Betweenness(alone, {.sample = 5}).sources();
  EXPECT_NE(Betweenness(alone, {.sample = 5, .seed = 2}).sources(), sources);
  Betweenness centrality(Graph(deal(context, ring), some_plans().front()),
                         {.sample = 5, .normalized = true});
  centrality.run();
  EXPECT_EQ(centrality.sources(), sources);
  EXPECT_FALSE(centrality.is_exact());
  const std::vector<double> values = whole_of(centrality.values());
  EXPECT_NEAR(std::reduce(values.begin(), values.end()), 20, 1e-9);
}

TEST_F(Centrality, AnEdgeThatIsTooLightToCountStillLeadsOn) {
  const Entries edges =
      deal(context, WeightedGraph{4, false, {{0, 1, 1e30}, {1, 2, 1}, {2, 3, 1}}});
  for (const Plan& plan : some_plans())
    EXPECT_THAT(whole_of(betweenness(Graph(edges, plan))), is_near({0, 2, 2, 0}));
}

TEST_F(Centrality, OnlyALoopMayHaveNoLength) {
  const auto on = [&](const WeightedGraph& plain) {
    return whole_of(betweenness(Graph(deal(context, plain), {})));
  };
  EXPECT_THAT(on({3, true, {{0, 1, 1}, {1, 1, -1}, {1, 2, 2}, {2, 2, 1e308}}}), is_near({0, 1, 0}));
  const WeightedGraph bad{3, true, {{0, 1, 1}, {1, 2, 0}}};
  EXPECT_THAT([&] { on(bad); }, fails_with(Fault::bad_input, "from 1 to 2 has the weight 0"));
}

TEST_F(Centrality, TheCheckRejectsAWrongValue) {
  const Entries edges = deal(context, path(3, false));
  EXPECT_EQ(check_betweenness(edges, dealt<double>({0, 1, 0}), {0, 1, 2}), std::nullopt);
  EXPECT_NE(check_betweenness(edges, dealt<double>({0, 2, 0}), {0, 1, 2}), std::nullopt);
}

TEST_F(Centrality, LanesRefuseTheOperatorsThatTheyLack) {
  const Lanes lanes(Graph(deal(context, path(5, false)), {}), 3, 4);
  EXPECT_EQ(lanes.size(), 4);
  EXPECT_EQ(lanes.all().size(), 20);
  auto marks = lanes.array<int>();
  EXPECT_THAT([&] { marks.set(0, 1); }, fails_with(Fault::bad_input, "lanes serve only"));
}

}  // namespace
}  // namespace skerry::test
