#include "skerry/bfs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "skerry/detail/arithmetic.hpp"
#include "skerry/detail/device.hpp"
#include "support/errors.hpp"
#include "support/graphs.hpp"
#include "support/hybrid.hpp"

namespace skerry::test {
namespace {

using detail::to_size;

constexpr std::array variants{BfsVariant::top_down, BfsVariant::direction_optimizing,
                              BfsVariant::lockstep};

std::vector<Index> listed(const VertexValues<Index>& items) {
  return {items.begin(), items.end()};
}

void expect_parents_are_valid(const PlainGraph& graph, const PlainTree& right,
                              const SearchTree<>& tree, int rank) {
  std::vector<bool> joined(tree.parents.size());
  const auto note = [&](Index from, Index to) {
    if (tree.partition.owner(to) != rank) return;
    const LocalIndex position = tree.partition.position(to, rank);
    if (tree.parents[position] != from) return;
    joined[position] = right.levels[to_size(from)] + 1 == right.levels[to_size(to)];
  };
  for (const Tuple edge : graph.edges) {
    note(edge.row(), edge.column());
    if (!graph.directed) note(edge.column(), edge.row());
  }
  std::vector<Index> wrong;
  for (std::size_t position = 0; position < joined.size(); ++position) {
    const std::size_t vertex = to_size(tree.partition.index(rank, position));
    const bool valid = right.levels[vertex] > 0 ? joined[position]
                                                : tree.parents[position] == right.parents[vertex];
    if (!valid) wrong.push_back(static_cast<Index>(vertex));
  }
  EXPECT_THAT(wrong, testing::IsEmpty());
}

void expect_right_search(Bfs& search, const PlainGraph& graph, Index source, int rank) {
  SCOPED_TRACE(fmt::format("{} from {}", to_string(search.variant()), source));
  const PlainTree right = serial_bfs(graph, source);
  const BfsSummary summary = search.run(source);
  const SearchTree<> tree = search.tree();
  EXPECT_EQ(summary.reached, graph.vertices - std::ranges::count(right.levels, unreached));
  EXPECT_EQ(summary.depth, std::ranges::max(right.levels));
  EXPECT_EQ(listed(tree.levels), piece_of(right.levels, tree.partition, rank));
  if (search.variant() == BfsVariant::top_down) {
    EXPECT_EQ(listed(tree.parents), piece_of(right.parents, tree.partition, rank));
  } else {
    expect_parents_are_valid(graph, right, tree, rank);
  }
}

class Search : public testing::TestWithParam<DeviceKind> {
 protected:
  Plan plan(Order order = Order::degree, DeviceLimits limits = {}) const {
    return {.threads = 2, .device = {GetParam()}, .order = order, .limits = limits};
  }

  // Every variant from every source, with one prepared search serving all the sources.
  static void expect_right(const Context& context, const PlainGraph& plain,
                           const std::vector<Index>& sources, const Plan& plan,
                           bool wide_labels = false) {
    const Graph graph(deal(context, plain), plan);
    SCOPED_TRACE(fmt::format("{} on {}", plain.name, to_string(*graph.plan().grid)));
    for (const BfsVariant variant : variants) {
      Bfs search(graph, {variant, wide_labels});
      for (const Index source : sources) {
        expect_right_search(search, plain, source, context.world().rank());
      }
    }
  }

  void expect_right_on_all_grids(const PlainGraph& plain, const std::vector<Index>& sources,
                                 Plan plan, bool wide_labels = false) const {
    for (const GridShape grid : grids_to_sweep(context.world().size(), GetParam())) {
      plan.grid = grid;
      expect_right(context, plain, sources, plan, wide_labels);
    }
  }

  // For tests of one feature: the grid that uses both an expand and a fold, if there is one.
  Plan on_squarest_grid(Plan plan) const {
    const std::vector<GridShape> grids = all_grids(context.world().size());
    plan.grid = grids[(grids.size() - 1) / 2];
    return plan;
  }

  // The names of the steps that one search takes.
  static std::set<std::string> steps_taken(const PlainGraph& plain, Index source,
                                           const Plan& plan) {
    const Context traced(MPI_COMM_SELF, {.trace = true});
    Bfs(Graph(deal(traced, plain), plan)).run(source);
    std::set<std::string> names;
    for (const Trace::Event& event : traced.trace().events()) names.insert(event.name);
    return names;
  }

  Context context{MPI_COMM_WORLD, {.threads = 2}};
  PlainGraph scale_free = generated("kronecker:scale=10,seed=3");
  std::vector<Index> roots{scale_free.edges[0].row(), scale_free.edges[77].column(), 5};
};

TEST_P(Search, ScaleFreeGraph) {
  expect_right_on_all_grids(scale_free, roots, plan());
}

TEST_P(Search, AHybridMayChangeSidesAfterAnyLevel) {
  if (GetParam() == DeviceKind::cpu) GTEST_SKIP();
  const ForcedHybrids hybrids(context);
  const PlainGraph tailed = generated("kronecker:scale=9,edgefactor=6,directed=1,tail=3x6");
  for (const Plan& plan : hybrids.plans()) {
    expect_right(context, scale_free, roots, plan);
    expect_right(context, tailed, {tailed.edges[0].row()}, plan, true);
    expect_right(context, generated("mesh:9x6"), {0, 20}, plan);
  }
  hybrids.expect_both_have_worked();
}

TEST_P(Search, DirectedGraph) {
  const PlainGraph graph = generated("kronecker:scale=10,edgefactor=6,directed=1");
  expect_right_on_all_grids(graph, {graph.edges[0].row(), graph.edges[1].column(), 0}, plan());
}

TEST_P(Search, Mesh) {
  expect_right_on_all_grids(generated("mesh:13x9x3"), {0, 200}, plan(Order::natural));
}

TEST_P(Search, Star) {
  expect_right_on_all_grids(star(20'000, 4321), {4321, 7}, plan());
  PlainGraph outwards = star(400, 0);  // Some blocks have no edges.
  outwards.directed = true;
  expect_right_on_all_grids(outwards, {0}, plan());
}

TEST_P(Search, LongPath) {
  expect_right(context, path(300, false), {150}, on_squarest_grid(plan(Order::natural)));
  expect_right(context, path(100, true), {40, 99}, on_squarest_grid(plan()));
}

TEST_P(Search, FewerVerticesThanRanks) {
  expect_right_on_all_grids({"one vertex", 1, false, {}}, {0}, plan());
  const PlainGraph pair{"a loop and a repeat", 2, true, {{0, 0}, {0, 1}, {0, 1}}};
  expect_right(context, pair, {0, 1}, on_squarest_grid(plan(Order::natural)));
}

TEST_P(Search, EmptyGraphHasNoSource) {
  const Graph graph(deal(context, {"empty", 0, false, {}}), on_squarest_grid(plan()));
  for (const BfsVariant variant : variants) {
    Bfs search(graph, {variant});
    EXPECT_THAT([&] { search.run(0); }, fails_with(Fault::bad_input, "no vertex"));
    EXPECT_THAT([&] { search.tree(); }, fails_with(Fault::bad_input, "no tree"));
  }
}

TEST_P(Search, LevelsWideEnoughForThreadTeams) {
  const PlainGraph graph = generated("kronecker:scale=16,edgefactor=4");
  Plan three_threads = on_squarest_grid(plan());
  three_threads.threads = 3;
  expect_right(context, graph, {graph.edges[9].row()}, three_threads);
  if (context.world().size() > 1) return;
  three_threads.order = Order::natural;
  expect_right(context, generated("mesh:50x50x50,points=27"), {63'775}, three_threads);
}

// Frontiers that swell and shrink, so that threads join and leave, and a hub that they must share.
TEST_P(Search, ThreadsShareThinLevels) {
  if (context.world().size() > 1 || GetParam() != DeviceKind::cpu) GTEST_SKIP();
  PlainGraph graph = generated("mesh:30x30x30");
  for (Index v = 0; v < 9000; v += 3) graph.edges.emplace_back(26'999, v);
  for (const bool directed : {false, true}) {
    graph.directed = directed;
    for (const int threads : {2, 7})
      expect_right(context, graph, {0, 13'515, 26'999}, {.threads = threads});
  }
}

TEST_P(Search, AGraphBuiltToPushServesOtherKernelsToo) {
  const PlainGraph plain = generated("kronecker:scale=7,directed=1");
  Plan pushing = plan(Order::natural);
  pushing.variant = "lockstep";
  const Graph graph(deal(context, plain), pushing);
  Bfs search(graph);
  expect_right_search(search, plain, plain.edges[0].row(), context.world().rank());
  EXPECT_EQ(graph.lacks_matrix(), context.world().size() == 1);
  Bfs pulling(graph, {BfsVariant::direction_optimizing});
  expect_right_search(pulling, plain, plain.edges[0].row(), context.world().rank());
  EXPECT_EQ(graph.matrix().entries(), graph.edges());
}

TEST_P(Search, MessageLimitOfAFewBytes) {
  const Context limited(MPI_COMM_WORLD, {.threads = 1, .message_limit = 7});
  const PlainGraph graph = generated("kronecker:scale=7,edgefactor=3");
  expect_right(limited, graph, {graph.edges[0].row()}, on_squarest_grid(plan()));
}

TEST_P(Search, TinyAllocationCap) {
  const PlainGraph dense = generated("uniform:scale=8,degree=130,directed=1");
  const Plan capped = on_squarest_grid(plan(Order::degree, {.allocation = 4096}));
  EXPECT_GT(Graph(deal(context, dense), capped).matrix().block().pattern.shards.size(), 2);
  expect_right(context, dense, {3, 200}, capped);
}

TEST_P(Search, WeakDeviceWithWideLabels) {
  const DeviceLimits weak{
      .simd = false, .fp64 = false, .atomics64 = false, .unified_memory = false};
  expect_right(context, scale_free, roots, on_squarest_grid(plan(Order::degree, weak)), true);
  expect_right(context, generated("mesh:9x9"), {40}, plan(Order::natural, weak), true);
}

TEST_P(Search, TwoSubCommunicatorsAtOnce) {
  const int half = context.world().rank() % 2;
  const Context mine(context.world().split(half).handle(), {.threads = 1});
  expect_right(mine, half == 0 ? scale_free : generated("mesh:20x20"), {roots[0] % 400}, plan());
}

TEST_P(Search, ParentsAloneGiveTheSameTree) {
  Bfs search(Graph(deal(context, scale_free), on_squarest_grid(plan())), {BfsVariant::top_down});
  search.run(roots[0], Bfs::Record::parents);
  const SearchTree<> tree = search.tree();
  EXPECT_TRUE(tree.levels.empty());
  EXPECT_EQ(listed(tree.parents), piece_of(serial_bfs(scale_free, roots[0]).parents, tree.partition,
                                           context.world().rank()));
}

TEST_P(Search, DirectionOptimizingSkipsMostEdges) {
  const Graph graph(deal(context, scale_free), on_squarest_grid(plan()));
  const auto examined = [&](BfsVariant variant) {
    return Bfs(graph, {variant}).run(roots[0]).edges_examined;
  };
  const std::uint64_t all_pushed = examined(BfsVariant::lockstep);
  EXPECT_NEAR(static_cast<double>(all_pushed), static_cast<double>(graph.edges()), 20);
  EXPECT_LT(examined(BfsVariant::direction_optimizing), all_pushed / 3);
}

TEST_P(Search, EachVariantTakesItsOwnSteps) {
  if (context.world().size() > 1) return;
  using testing::Contains;
  using testing::Not;
  Plan each = plan();
  each.variant = "top-down";
  EXPECT_THAT(steps_taken(scale_free, roots[0], each), Not(Contains("pull")));
  each.variant = "direction-optimizing";
  EXPECT_THAT(steps_taken(scale_free, roots[0], each), Contains("pull"));
  each.variant = "lockstep";
  each.order = Order::natural;
  const auto on_mesh = steps_taken(generated("mesh:20x20"), 0, each);
  EXPECT_THAT(on_mesh, Contains(GetParam() == DeviceKind::cpu ? "stencil" : "thin level"));
  EXPECT_THAT(on_mesh, testing::Each(Not(testing::AnyOf("push", "count", "list", "settle"))));
}

TEST_P(Search, TheGraphStaysResidentAndUnifiedMemoryIsNeverCopied) {
  if (GetParam() == DeviceKind::cpu) return;
  for (const bool unified : {true, false}) {
    const Graph graph(deal(context, scale_free),
                      on_squarest_grid(plan(Order::degree, {.unified_memory = unified})));
    Bfs search(graph);
    const std::size_t to_load = graph.device().bytes_copied();
    search.run(roots[0]);
    const std::size_t to_search = graph.device().bytes_copied() - to_load;
    if (graph.device_info().unified_memory) {
      EXPECT_EQ(to_load + to_search, 0);
    } else {
      EXPECT_GT(to_search, 0);
      EXPECT_LT(to_search, to_load / 2);
    }
  }
}

TEST_P(Search, TooLittleDeviceMemoryOnOneRankFailsOnAll) {
  if (GetParam() == DeviceKind::cpu) return;
  Plan starved = on_squarest_grid(plan());
  if (context.world().rank() == context.world().size() - 1) starved.limits.memory = 1000;
  EXPECT_THAT([&] { Bfs(Graph(deal(context, scale_free), starved)); },
              fails_with(Fault::resources, "not enough device memory"));
}

TEST_P(Search, ADeviceThatFailsOnOneRankEndsTheSearchOnAll) {
  if (GetParam() == DeviceKind::cpu) return;
  const Graph graph(deal(context, scale_free), on_squarest_grid(plan()));
  std::vector<Bfs> searches;
  searches.reserve(variants.size());
  for (const BfsVariant variant : variants) searches.emplace_back(graph, BfsOptions{variant});
  if (context.world().rank() == 0) {
    const detail::Array<int> array(graph.device(), 1);
    array.memory()->take_back({64, 64}, detail::Access::write);  // Past its end.
  }
  for (Bfs& search : searches) {
    for (const Index root : roots) {
      EXPECT_THAT([&] { search.run(root); }, fails_with(Fault::resources, "OpenCL error"));
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Bfs, Search, testing::ValuesIn(all_devices()), [](const auto& test) {
  return test.param == DeviceKind::cpu ? "cpu" : "opencl";
});

TEST(Bfs, TheSimpleCallSpeaksInTheInputsIds) {
  const Context context(MPI_COMM_WORLD);
  Entries edges = deal(context, path(5, true));
  edges.ids = IdTable::numbered(context, 5, 100);
  const SearchTree<VertexId> result = bfs(Graph(edges, {}), 101);
  EXPECT_EQ(context.world().sum(result.vertices.size()), 5);
  for (std::size_t i = 0; i < result.vertices.size(); ++i) {
    const VertexId id = result.vertices[i];
    EXPECT_EQ(result.levels[i], id - 101);
    EXPECT_EQ(result.parents[i], id == 100 ? unreached : std::max<Index>(id - 1, 101));
  }
}

TEST(Bfs, LockstepSendsOnlyWhatCrossesABoundary) {
  const Context context(MPI_COMM_WORLD);
  const Graph graph(deal(context, generated("mesh:10x180")), {.order = Order::natural});
  Bfs search(graph, {BfsVariant::lockstep});
  const BfsSummary summary = search.run(0);

  // The ranks also sum a number for each level, but not in each.
  const auto ranks = static_cast<std::uint64_t>(context.world().size());
  const auto levels = static_cast<std::uint64_t>(summary.depth);
  const std::uint64_t steps = ranks * to_size(std::bit_width(ranks - 1));
  const std::uint64_t crossing = (ranks - 1) * 2 * 10 * sizeof(LocalIndex);
  EXPECT_EQ(summary.depth, 9 + 179);
  EXPECT_GE(summary.sent.bytes, crossing + steps * 8 * levels);
  EXPECT_LE(summary.sent.bytes, crossing + steps * 10 * levels);
  EXPECT_LE(summary.sent.messages, (ranks - 1) * 2 * (levels + 32) + steps * levels / 3);
}

}  // namespace
}  // namespace skerry::test
