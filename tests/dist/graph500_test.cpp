#include "skerry/graph500.hpp"

#include <algorithm>
#include <set>

#include "skerry/detail/arithmetic.hpp"
#include "support/errors.hpp"
#include "support/graphs.hpp"

namespace skerry::test {
namespace {

using testing::HasSubstr;

std::vector<Index> roots_of(const graph500::Result& result) {
  std::vector<Index> roots;
  for (const graph500::Search& search : result.bfs.searches) roots.push_back(search.root);
  return roots;
}

TEST(Graph500, Searches64RootsThatDoNotDependOnTheRanks) {
  const Context context(MPI_COMM_WORLD);
  const graph500::Problem problem{.scale = 8, .edgefactor = 2, .seed = 5};
  const graph500::Result result =
      graph500::run(context, problem, {.grid = all_grids(context.world().size()).front()});
  EXPECT_EQ(result.failure, "");
  const std::vector<Index> roots = roots_of(result);
  EXPECT_EQ(std::set(roots.begin(), roots.end()).size(), 64);
  EXPECT_EQ(roots, roots_of(graph500::run(MPI_COMM_SELF, problem, {})));

  const PlainGraph graph = generated(problem.spec());
  for (const graph500::Search& search : result.bfs.searches) {
    const std::vector<Index> levels = serial_bfs(graph, search.root).levels;
    EXPECT_GT(search.edges, 0);
    EXPECT_EQ(search.edges, std::ranges::count_if(graph.edges, [&](Tuple edge) {
                return !edge.is_loop() && levels[detail::to_size(edge.row())] != unreached;
              }));
  }
}

TEST(Graph500, FindsShortestPathsFromTheSameRootsOverTheSameEdges) {
  const graph500::Result result =
      graph500::run(MPI_COMM_WORLD, {.scale = 4, .edgefactor = 2, .sssp = true}, {});
  EXPECT_EQ(result.failure, "");
  const auto facts = [](const graph500::Search& s) {
    return std::tuple(s.root, s.edges, s.reached);
  };
  EXPECT_FALSE(result.sssp.searches.empty());
  EXPECT_TRUE(std::ranges::equal(result.bfs.searches, result.sssp.searches, {}, facts, facts));
  EXPECT_THAT(graph500::report(result), HasSubstr("\nsssp harmonic_mean_TEPS:     !  "));
}

TEST(Graph500, TakesEveryRootThereIsWhenThereAreFewer) {
  const graph500::Problem problem{.scale = 4, .edgefactor = 1};
  std::set<Index> joined;
  for (const Tuple edge : generated(problem.spec()).edges) {
    if (!edge.is_loop()) joined.insert({edge.row(), edge.column()});
  }
  EXPECT_THAT(roots_of(graph500::run(MPI_COMM_WORLD, problem, {})),
              testing::UnorderedElementsAreArray(joined));
}

TEST(Graph500, FindsTheVerticesInTheTuples) {
  int below_the_scale = 0;
  for (const std::int64_t seed : {1, 2, 3, 4}) {
    const graph500::Problem problem{.scale = 4, .edgefactor = 1, .seed = seed};
    Index greatest = 0;
    for (const Tuple edge : generated(problem.spec()).edges)
      greatest = std::max({greatest, edge.row(), edge.column()});
    EXPECT_EQ(graph500::run(MPI_COMM_WORLD, problem, {}).vertices, greatest + 1);
    below_the_scale += greatest < 15;
  }
  EXPECT_GT(below_the_scale, 0);
}

TEST(Graph500, RefusesAScaleThatTheDeviceCannotHoldBeforeGenerating) {
  if (all_devices().size() == 1) GTEST_SKIP() << "this build has no OpenCL";
  const Plan plan{.device = {DeviceKind::opencl}, .limits = {.memory = 1 << 16}};
  EXPECT_THAT([&] { graph500::run(MPI_COMM_WORLD, {.scale = 17}, plan); },
              fails_with(Fault::resources, "device memory: scale 17 needs"));
}

// Somewhere among these the tuples fit too, but only just.
TEST(Graph500, MoreRoomOnTheDeviceNeverMakesItFail) {
  if (all_devices().size() == 1 || Context(MPI_COMM_WORLD).world().size() > 1) GTEST_SKIP();
  for (std::size_t kib = 316; kib <= 332; kib += 8) {
    const Plan plan{.device = {DeviceKind::opencl},
                    .variant = "top-down",
                    .order = Order::degree,
                    .limits = {.memory = kib << 10}};
    EXPECT_EQ(graph500::run(MPI_COMM_WORLD, {.scale = 10}, plan).failure, "");
  }
}

TEST(Graph500, ReportsTheStatisticsOfTheSpecification) {
  graph500::Result result{.problem = {.scale = 3}, .ranks = 2};
  for (const double seconds : {1.0, 2.0, 4.0, 9.0})
    result.bfs.searches.push_back({0, seconds, 8, 0, 0, 0});
  const std::string report = graph500::report(result);
  EXPECT_THAT(report, HasSubstr("bfs  firstquartile_time:        1.5\n"));
  EXPECT_THAT(report, HasSubstr("bfs  median_time:               3\n"));
  EXPECT_THAT(report, HasSubstr("bfs  thirdquartile_time:        6.5\n"));
  EXPECT_THAT(report, HasSubstr("bfs  stddev_time:               3.55903\n"));
  EXPECT_THAT(report, HasSubstr("bfs  max_TEPS:                  8\n"));
  EXPECT_THAT(report, HasSubstr("bfs  harmonic_mean_TEPS:     !  2\n"));

  result.bfs.searches.push_back({0, 1, 1, 0, 0, 0});
  EXPECT_DOUBLE_EQ(result.bfs.harmonic_mean_teps(), 5.0 / 3);
  EXPECT_DOUBLE_EQ(result.bfs.in_largest_component().harmonic_mean_teps(), 2);
}

}  // namespace
}  // namespace skerry::test
