#include "skerry/routes.hpp"

#include <cmath>
#include <map>

#include "support/analytics_test.hpp"

namespace skerry::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// By trying them all.
std::vector<double> serial_lengths(const WeightedGraph& graph, Index source, Index target) {
  std::map<Index, std::map<Index, double>> lightest;
  for (const auto& [from, to, weight] : graph.arcs()) {
    double& known = lightest[from].try_emplace(to, weight).first->second;
    known = std::min(known, weight);
  }
  std::vector<double> lengths;
  const std::function<void(Index, std::uint64_t, double)> go = [&](Index at, std::uint64_t passed,
                                                                   double length) {
    if (at == target) return lengths.push_back(length);
    passed |= std::uint64_t{1} << at;
    for (const auto& [next, weight] : lightest[at]) {
      if ((passed >> next & 1) == 0) go(next, passed, length + weight);
    }
  };
  go(source, 0, 0);
  std::ranges::sort(lengths);
  return lengths;
}

class Routes : public AnalyticsTest {
 protected:
  void expect_right(const WeightedGraph& plain, const Plan& plan, Index source, Index target,
                    std::size_t count) const {
    const Entries edges = deal(context, plain);
    const std::vector<Path> paths = PathFinder(Graph(edges, plan)).run(source, target, count);
    std::vector<double> lengths(paths.size());
    std::ranges::transform(paths, lengths.begin(), &Path::length);
    std::vector<double> right = serial_lengths(plain, source, target);
    right.resize(std::min(right.size(), count));
    EXPECT_EQ(lengths, right) << describe(plan);
    EXPECT_EQ(check_paths(edges, source, target, paths), std::nullopt);
  }
};

TEST_F(Routes, TheShortestPathsAreThoseOfTryingAll) {
  const WeightedGraph mesh = weighted(generated("mesh:4x4"));
  for (const Plan& plan : all_plans()) expect_right(mesh, plan, 0, 15, 12);
  expect_right(tilted(mesh), {}, 5, 14, 40);
  expect_right(weighted(generated("uniform:scale=4,degree=4,directed=1")), {}, 1, 2, 30);
}

// The best way on from a detour leads back, so each branch's bound is too low.
WeightedGraph road_with_detours(Index stops) {
  WeightedGraph road{2 * stops, true, {}};
  for (Index i = 0; i + 1 < stops; ++i) {
    const auto back_on = static_cast<double>(3 + i % 4);
    road.edges.insert(
        road.edges.end(),
        {{i, i + 1, 1}, {i, stops + i, 1}, {stops + i, i, 1}, {stops + i, i + 1, back_on}});
  }
  return road;
}

TEST_F(Routes, SpursJoinTheirPathsAgain) {
  expect_right(road_with_detours(9), {}, 0, 8, 100);
  expect_right(road_with_detours(9), {}, 0, 8, 7);
}

TEST_F(Routes, PathsBeyondTheMemoryAreAnError) {
  if (size > 1) GTEST_SKIP();
  const Context tight(MPI_COMM_WORLD, {.memory = 64 << 20});
  const PathFinder finder(Graph(deal(tight, road_with_detours(20'000)), {}));
  EXPECT_EQ(finder.run(0, 19'999, 2).back().length, 19'999 + 3);
  EXPECT_THAT([&] { finder.run(0, 19'999, 100'000); },
              fails_with(Fault::resources, "memory: path"));
}

TEST_F(Routes, NeedNoDoublePrecisionOnTheDevice) {
  if (!built_with_opencl()) GTEST_SKIP();
  const WeightedGraph mesh = weighted(generated("mesh:4x4"));
  for (const DeviceKind device : {DeviceKind::opencl, DeviceKind::hybrid}) {
    for (const DeviceLimits& limits : {DeviceLimits{.fp64 = false}, {.atomics64 = false}})
      expect_right(mesh, {.device = {device}, .limits = limits}, 0, 15, 12);
  }
}

TEST_F(Routes, FewerPathsOrNoneAreAnAnswer) {
  expect_right(weighted(generated("mesh:3x3")), {}, 0, 8, 1000);
  const WeightedGraph line{4, true, {{0, 1, 0}, {1, 2, 1}}};
  for (const Index target : {0, 1, 2, 3}) expect_right(line, {}, 1, target, 5);
}

TEST_F(Routes, ASkewGraphIsNotItsOwnReverse) {
  Entries edges = deal(context, WeightedGraph{2, true, {{1, 0, 3}}});
  edges.symmetry = Symmetry::skew;
  EXPECT_EQ(shortest_paths(Graph(edges, {}), 1, 0, 1).at(0).length, 3);
}

TEST_F(Routes, TheSimpleCallsSpeakInTheInputsIds) {
  Entries edges = deal(context, WeightedGraph{4, true, {{1, 2, 1}, {2, 3, 2}, {1, 3, 5}}});
  edges.ids = IdTable::numbered(context, 4, 1);
  const Graph graph(edges, {});

  const auto paths = shortest_paths(graph, 2, 4, 5);
  ASSERT_EQ(paths.size(), 2);
  EXPECT_THAT(paths[0].vertices, ElementsAre(2, 3, 4));
  EXPECT_THAT(paths[1].vertices, ElementsAre(2, 4));

  const SearchTree<VertexId> tree = sssp(graph, 2);
  const std::map<VertexId, std::pair<double, VertexId>> right{
      {1, {INFINITY, -1}}, {2, {0, 2}}, {3, {1, 2}}, {4, {3, 3}}};
  EXPECT_EQ(context.world().sum(tree.vertices.size()), 4);
  for (std::size_t i = 0; i < tree.vertices.size(); ++i)
    EXPECT_EQ(std::pair(tree.distances[i], tree.parents[i]), right.at(tree.vertices[i]));
}

TEST_F(Routes, ATreeGivesTheRouteToAnyVertex) {
  const WeightedGraph plain{5, true, {{0, 3, 1}, {3, 1, 1}, {1, 2, 1}, {0, 2, 9}}};
  for (const Plan& plan : all_plans()) {
    const Graph graph(deal(context, plain), plan);
    const SearchTree<> tree = tree_from(graph, 0);
    EXPECT_THAT(route_to(context, tree, 2), ElementsAre(0, 3, 1, 2));
    EXPECT_THAT(route_to(context, tree, 0), ElementsAre(0));
    EXPECT_THAT(route_to(context, tree, 4), ElementsAre());
    Bfs search(graph);
    search.run(0);
    EXPECT_THAT(route_to(context, search.tree(), 2), ElementsAre(0, 2));
  }
}

TEST_F(Routes, TheCheckRejectsEachKindOfWrongPath) {
  const Entries edges = deal(context, WeightedGraph{3, false, {{0, 1, 1}, {1, 2, 1}, {2, 0, 3}}});
  const auto fault_of = [&](const std::vector<Path>& paths) {
    return check_paths(edges, 0, 2, paths).value_or("");
  };
  EXPECT_EQ(fault_of({{2, {0, 1, 2}}, {3, {0, 2}}}), "");
  EXPECT_THAT(fault_of({{3, {0, 2}}, {2, {0, 1, 2}}}), HasSubstr("shorter"));
  EXPECT_THAT(fault_of({{3, {0, 2}}, {3, {0, 2}}}), HasSubstr("twice"));
  EXPECT_THAT(fault_of({{5, {0, 1, 0, 2}}}), HasSubstr("loop"));
  EXPECT_THAT(fault_of({{1, {0, 1}}}), HasSubstr("ends"));
  EXPECT_THAT(fault_of({{1, {0, 2}}}), HasSubstr("length 3"));
  EXPECT_THAT(fault_of({{1, {0, 7, 2}}}), HasSubstr("no edge"));
}

}  // namespace
}  // namespace skerry::test
