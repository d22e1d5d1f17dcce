#include "skerry/elementwise.hpp"
#include "skerry/pagerank.hpp"
#include "skerry/sssp.hpp"
#include "support/analytics_test.hpp"
#include "support/hybrid.hpp"

namespace skerry::test {
namespace {

constexpr std::array schedules{Schedule::cache_fit, Schedule::cache_fit_queue, Schedule::split_join,
                               Schedule::split_join_queue};

class Schedules : public AnalyticsTest {
 protected:
  // Split-join runs another level of its tree in each of the first products, so that every merged
  // part is checked whatever the clock says.
  template <class S, class T = typename S::Value>
  static void expect_right(const PlainMatrix& plain, const Matrix<T>& a, const Tuning& tuning,
                           int products) {
    Product<S> product(a, ProductVariant::csr, tuning);
    for (const bool transposed : {true, false}) {
      Vector<T> x(transposed ? a.row_distribution() : a.column_distribution());
      const PlainVector<T> factors = plain_vector<T>(x.size());
      const PlainVector<T> right = plain_product<S>(plain, factors, transposed, true);
      fill(x, factors);
      for (int done = 0; done < products; ++done) {
        Vector<T> y(transposed ? a.column_distribution() : a.row_distribution(), value_from<T>(77));
        product.multiply(x, y, {.transposed = transposed});
        EXPECT_EQ(difference(y, right), "")
            << plain.name << ", " << describe(a.grid().plan()) << ", "
            << to_string(tuning.schedule.value()) << (transposed ? ", transposed, " : ", ") << done;
      }
    }
  }

  template <class S>
  void expect_right_over(Schedule schedule) const {
    const PlainMatrix& mesh = awkward_matrices()[1];
    for (const Plan& plan : some_plans()) {
      expect_right<S>(mesh, matrix_of<typename S::Value>(mesh, plan),
                      {.schedule = schedule, .part_capacity = 200 * sizeof(typename S::Value)}, 2);
    }
  }

  // With the schedules in turn.
  static std::vector<Plan> scheduled(std::vector<Plan> plans, std::size_t capacity) {
    for (std::size_t i = 0; i < plans.size(); ++i) {
      plans[i].tuning.schedule = schedules.at((i + i / 4) % 4);
      plans[i].tuning.part_capacity = capacity;
    }
    return plans;
  }

  void expect_paths(const WeightedGraph& plain, const Plan& plan, Index source,
                    bool single_precision = false) const {
    const Entries edges = deal(context, plain);
    Sssp search(Graph(edges, plan), {.single_precision = single_precision});
    EXPECT_EQ(search.variant(), SsspVariant::bellman_ford);
    for (const Index from : {Index{0}, source}) {
      search.run(from);
      const SearchTree<> tree = search.tree();
      EXPECT_EQ(whole_of(tree.distances), serial_distances(plain, from)) << describe(plan);
      EXPECT_EQ(check_sssp(edges, tree).fault, std::nullopt) << describe(plan);
    }
  }
};

TEST_F(Schedules, EachMultipliesOnEveryGridAndDevice) {
  const PlainMatrix& skewed = awkward_matrices()[2];
  for (const Plan& plan : all_plans()) {
    const auto a = matrix_of<double>(skewed, plan);
    for (const Schedule schedule : schedules) {
      expect_right<PlusTimes<double>>(skewed, a, {.schedule = schedule, .part_capacity = 2048},
                                      size == 1 && schedule >= Schedule::split_join ? 10 : 3);
    }
  }
}

TEST_F(Schedules, AwkwardShapesInManyShardsOnADeviceWithItsOwnMemory) {
  for (Plan plan : scheduled(some_plans(), 0)) {
    plan.limits = {.simd = false, .unified_memory = false};
    for (const PlainMatrix& plain : awkward_matrices()) {
      plan.tuning.part_capacity = plain.columns > 10'000 ? 100'000 : 512;
      expect_right<PlusTimes<double>>(plain, matrix_of<double>(plain, plan, {.shard_bytes = 8192}),
                                      plan.tuning, 2);
    }
  }
}

TEST_F(Schedules, OtherSemiringsAndTypes) {
  expect_right_over<PlusTimes<Complex>>(Schedule::cache_fit);
  expect_right_over<OrAnd>(Schedule::cache_fit_queue);
  expect_right_over<LargestGap>(Schedule::split_join_queue);
}

TEST_F(Schedules, ThreadsDoNotRace) {
  if (size > 1) GTEST_SKIP();
  const PlainMatrix plain = plain_matrix("kronecker:scale=12");
  const auto a = matrix_of<float>(plain, {.threads = 5});
  for (const Schedule schedule : schedules)
    expect_right<PlusTimes<float>>(plain, a, {.schedule = schedule, .part_capacity = 4096}, 9);
}

TEST_F(Schedules, PageRankIsThatOfPlainIterations) {
  const Entries edges =
      deal(context, weighted(generated("kronecker:scale=8,edgefactor=6,directed=1")));
  const ForcedHybrids hybrids(context);
  std::vector<Plan> plans = all_plans();
  for (Plan plan : hybrids.plans()) {
    plans.push_back(plan);
    plan.tuning.sharing.cpu_share.reset();
    if (size == 1) plans.push_back(plan);
  }
  const Graph unscheduled(edges, {});
  for (const Plan& plan : scheduled(plans, 1024)) {
    const Graph graph(edges, plan);
    for (const bool unweighted : {false, true}) {
      const PageRankOptions options{.iterations = 8, .unweighted = unweighted};
      EXPECT_THAT(
          whole_of(pagerank(graph, options)),
          testing::Pointwise(testing::DoubleNear(1e-14), whole_of(pagerank(unscheduled, options))))
          << describe(plan);
    }
    EXPECT_EQ(PageRank(graph).variant(), PageRankVariant::power);
  }
}

// The second product starts from what the first has left.
TEST_F(Schedules, AHubKeepsItsDigitsInSinglePrecision) {
  const Index vertices = size == 1 ? 200'000 : 20'000;
  const Entries edges = deal(context, star(vertices, 0));
  for (const Plan& plan : scheduled(some_plans(), 1 << 18)) {
    const Matrix<float> a(edges, plan);
    const Vector<float> x(a.column_distribution(), -0.1F);
    Vector<float> y(a.row_distribution());
    Product product(a);
    for (const bool transposed : {false, false, plan.device.kind != DeviceKind::cpu}) {
      product.multiply(x, y, {.transposed = transposed});
      EXPECT_NEAR(-reduce<MinPlus<float>>(y) / static_cast<double>(vertices), 0.1F, 5e-8)
          << describe(plan);
    }
    const PageRankOptions options{.iterations = 2, .single_precision = true};
    EXPECT_EQ(check_pagerank(edges, pagerank(Graph(edges, plan), options), options), std::nullopt);
  }
}

TEST_F(Schedules, BellmanFordFindsDistancesAndParents) {
  const WeightedGraph skewed = weighted(generated("kronecker:scale=8,edgefactor=6"));
  WeightedGraph weightless = weighted(generated("mesh:6x6,points=9"));
  for (WeightedEdge& edge : weightless.edges) edge.weight = 0;
  for (const Plan& plan : scheduled(all_plans(), 1024)) {
    expect_paths(skewed, plan, skewed.edges.back().from);
    expect_paths(tilted(weightless), plan, 14);
  }
  for (const Plan& plan : scheduled(plans_with_small_shards(), 1024))
    expect_paths(skewed, plan, skewed.edges.back().from, true);
}

TEST_F(Schedules, BellmanFordReportsJustTheCyclesThatAreNegative) {
  const WeightedGraph negative{4, true, {{0, 1, 1}, {1, 2, 1}, {2, 3, -2}, {3, 2, 1}}};
  // Rounded to the nearest, a way round this cycle would lose the first weight.
  const WeightedGraph level{4, true, {{0, 1, 1}, {1, 2, 0x1p60}, {2, 3, -0x1p60}, {3, 1, 0}}};
  for (const Plan& plan : scheduled(some_plans(), 32)) {
    EXPECT_THAT([&] { sssp(Graph(deal(context, negative), plan), 0); },
                fails_with(Fault::bad_input, "negative cycle"));
    const SearchTree<> tree = tree_from(Graph(deal(context, level), plan), 0);
    EXPECT_EQ(whole_of(tree.distances)[1], 1);
  }
}

TEST_F(Schedules, WhatConflictsIsRefused) {
  const Plan plan{.tuning = {.schedule = Schedule::cache_fit}};
  const auto a = matrix_of<double>(awkward_matrices()[1], plan);
  EXPECT_THAT([&] { Product(a, ProductVariant::csb, plan.tuning); },
              fails_with(Fault::bad_input, "for the variant csr, not csb"));
  const Tuning cramped{.schedule = Schedule::cache_fit, .part_capacity = 15};
  EXPECT_THAT([&] { Product(a, ProductVariant::csr, cramped); },
              fails_with(Fault::bad_input, "at least 16 bytes"));
  const Graph graph(deal(context, star(5, 0)), plan);
  EXPECT_THAT([&] { PageRank(graph, {.variant = PageRankVariant::gauss_seidel}); },
              fails_with(Fault::bad_input, "for the variant power"));
  EXPECT_THAT([&] { Sssp(graph, {.variant = SsspVariant::delta_stepping}); },
              fails_with(Fault::bad_input, "for the variant bellman-ford"));
}

}  // namespace
}  // namespace skerry::test
