// What a hybrid chooses, and what it copies. Each algorithm's own tests have its answers.

#include "skerry/elementwise.hpp"
#include "skerry/skerry.hpp"
#include "support/analytics_test.hpp"

namespace skerry::test {
namespace {

class Hybrid : public AnalyticsTest {
 protected:
  void SetUp() override {
    if (!built_with_opencl() || size > 2) GTEST_SKIP();
  }

  static Plan plan_with(const Sharing& sharing, bool is_unified = true) {
    return {.device = {DeviceKind::hybrid},
            .limits = {.unified_memory = is_unified},
            .tuning = {.sharing = sharing}};
  }

  // A device that takes long to start, and then is very fast.
  static Sharing fast_device(double hand_over_rate) {
    return {.cpu = {1e10, 1e-6, 0},
            .device = {1e10, 1e-9, 1e-4},
            .hand_over_latency = 1e-6,
            .hand_over_rate = hand_over_rate};
  }

  Entries tailed() const { return read_edges(context, "kronecker:scale=10,tail=3x100"); }
  static constexpr int end_of_tail = 1024 + 299;
};

TEST_F(Hybrid, NothingIsCopiedOnUnifiedMemory) {
  for (const bool is_unified : {true, false}) {
    const Plan plan = plan_with({.cpu_share = 0.5, .turn_length = 1}, is_unified);
    const Entries edges = read_edges(context, "kronecker:scale=7,tail=2x4");
    const Graph graph(edges, plan);
    bfs(graph, 130);
    sssp(graph, 130);
    pagerank(graph, {.iterations = 2});
    components(graph);
    color(graph);
    mis(graph);
    const Matrix<double> a(edges, plan);
    Vector<double> y(a.row_distribution());
    Product(a).multiply(Vector<double>(a.column_distribution(), 1), y);
    multiply(a, a);
    EXPECT_EQ(context.device_usage().bytes_copied == 0,
              is_unified && opencl_devices().front().unified_memory);
  }
}

TEST_F(Hybrid, ThinLevelsGoToTheCpuAndWideOnesToTheDevice) {
  for (const bool is_unified : {true, false}) {
    const Entries edges = tailed();
    const Graph graph(edges, plan_with(fast_device(1e10), is_unified));
    Bfs search(graph);
    search.run(end_of_tail);
    EXPECT_EQ(check_bfs(edges, search.tree()).fault, std::nullopt);
    const DeviceUsage searched = context.device_usage();
    EXPECT_GE(searched.cpu_steps, 100 * size);
    EXPECT_GT(searched.device_steps, 0);

    EXPECT_EQ(check_sssp(edges, tree_from(graph, end_of_tail)).fault, std::nullopt);
    const DeviceUsage both = context.device_usage();
    EXPECT_GT(both.device_steps, searched.device_steps);
    EXPECT_GT(both.cpu_steps - searched.cpu_steps, both.device_steps - searched.device_steps);
  }
}

TEST_F(Hybrid, NoSideIsLeftUnlessThatPays) {
  const Graph graph(tailed(), plan_with(fast_device(1), false));
  bfs(graph, end_of_tail);
  sssp(graph, end_of_tail);
  EXPECT_EQ(context.device_usage().hand_overs, 0);
}

TEST_F(Hybrid, TheCpuTakesItsShareFromTheIrregularRows) {
  if (size > 1) GTEST_SKIP();
  // The last row has a quarter of the entries, and no others add up to so many.
  PlainMatrix plain{"a long row", 31, 200, {}};
  for (Index row = 0; row < plain.rows; ++row) {
    for (Index column = 0; column < (row == 30 ? 130 : 13 + row % 3); ++column)
      plain.cells.push_back({row, column, 1});
  }
  const double share = 130 / static_cast<double>(plain.cells.size());
  const auto a = matrix_of<double>(plain, plan_with({.cpu_share = share}));
  Vector<double> y(a.row_distribution());
  Product(a).multiply(Vector<double>(a.column_distribution(), 1), y);
  EXPECT_EQ(context.device_usage().cpu_work, 130);
}

TEST_F(Hybrid, ASolverStaysWhereItsProductsRun) {
  if (size > 1) GTEST_SKIP();
  for (const double share : {0.0, 1.0}) {
    const Matrix<double> a(read_entries(context, "mesh:300x300"),
                           plan_with({.cpu_share = share}, false));
    Product product(a);
    Vector<double> x(a.column_distribution(), 1);
    Vector<double> y(a.row_distribution());
    std::size_t copied = 0;
    for (int iteration = 0; iteration < 3; ++iteration) {
      copied = context.device_usage().bytes_copied;
      product.multiply(x, y);
      product.multiply(y, x, {.alpha = 1 / dot(y, y)});
    }
    EXPECT_LT(context.device_usage().bytes_copied - copied, 90'000);
  }
}

TEST_F(Hybrid, WithoutAShareItTimesItsProductsAndIsRight) {
  const Entries edges = read_edges(context, "kronecker:scale=9");
  const Sharing alike{.cpu = {1e9, 1e-8, 0}, .device = {1e9, 1e-8, 0}, .hand_over_latency = 0};
  const Graph graph(edges, plan_with(alike));
  EXPECT_EQ(check_pagerank(edges, pagerank(graph), {}), std::nullopt);
  const Matrix<double> a(edges, plan_with(alike));
  const Vector<double> x(a.column_distribution(), 1);
  Vector<double> y(a.row_distribution());
  Product(a).multiply(x, y);
  EXPECT_EQ(check_product<PlusTimes<double>>(edges, x, y), std::nullopt);
  MatrixProduct square(a, a);
  for (int run = 0; run < 4; ++run) square.run();
  EXPECT_EQ(check_product<PlusTimes<double>>(a, a, square.result()), std::nullopt);
}

TEST_F(Hybrid, BriefSearchesAreRightWhileEachSideIsTriedAlone) {
  const Entries edges = read_edges(context, "kronecker:scale=8,tail=1x20");
  const Graph graph(
      edges,
      plan_with({.cpu = {1e6, 1e-6, 0}, .device = {1e12, 1e-12, 1e-5}, .hand_over_latency = 0}));
  Bfs search(graph);
  for (const Index source : draw_sources(edges, 12)) {
    search.run(source);
    EXPECT_EQ(check_bfs(edges, search.tree()).fault, std::nullopt);
  }
  EXPECT_GT(context.device_usage().hand_overs, 0);
}

TEST_F(Hybrid, OneThatMayNotLearnTakesTheSameStepsEachTime) {
  const Entries edges = tailed();
  Sharing sharing = fast_device(1e12);
  sharing.learns = false;
  Bfs search(Graph(edges, plan_with(sharing)));
  const auto steps_from = [&](Index source) {
    const DeviceUsage before = context.device_usage();
    search.run(source);
    const DeviceUsage after = context.device_usage();
    return std::pair(after.cpu_steps - before.cpu_steps, after.device_steps - before.device_steps);
  };
  const auto first = steps_from(end_of_tail);
  for (const Index source : draw_sources(edges, 6)) {
    steps_from(source);
    EXPECT_EQ(steps_from(end_of_tail), first);
  }
}

TEST_F(Hybrid, WhatCannotBeSharedIsRefused) {
  EXPECT_THAT([&] { Grid(context, plan_with({.cpu_share = 1.5})); },
              fails_with(Fault::bad_input, "between 0 and 1"));
  EXPECT_THAT([&] { Grid(context, plan_with({.turn_length = 0})); },
              fails_with(Fault::bad_input, "at least one iteration"));
  const Matrix<double> a(tailed(), plan_with({.cpu_share = 0.5}));
  EXPECT_THAT([&] { Product(a, ProductVariant::bitmask); },
              fails_with(Fault::bad_input, "only one of the processors"));
  EXPECT_THAT([&] { autotune::plan(tailed(), Kernel::sptrsv, {.device = {{DeviceKind::hybrid}}}); },
              fails_with(Fault::bad_input, "one processor at a time"));
}

}  // namespace
}  // namespace skerry::test
