#include <functional>

#include "skerry/bfs.hpp"
#include "skerry/devices.hpp"
#include "skerry/tree_checker.hpp"
#include "support/errors.hpp"
#include "support/graphs.hpp"

namespace skerry::test {
namespace {

// A ring of five with a tail, a loop and a repeat, and a pair apart from them.
const PlainGraph ring{
    "ring", 8, false, {{0, 1}, {1, 2}, {2, 3}, {3, 4}, {4, 0}, {2, 5}, {1, 1}, {1, 0}, {6, 7}}};

SearchTree<> dealt_out(const Context& context, const PlainTree& whole) {
  const Grid grid(context, GridShape{context.world().size(), 1});
  const IdTable ids = IdTable::numbered(context, std::ssize(whole.parents), 0);
  const Partition partition = Partition::dealt(ids.size(), context.world().size());
  const auto dealt = [&](const std::vector<Index>& values) {
    return VertexValues<Index>(grid, ids, partition,
                               piece_of(values, partition, context.world().rank()));
  };
  return {partition, 0, dealt(whole.parents), dealt(whole.levels),
          VertexValues<double>::none(grid, ids)};
}

BfsVerdict check(const PlainGraph& graph, const std::function<void(PlainTree&)>& damage) {
  const Context context(MPI_COMM_WORLD);
  PlainTree whole = serial_bfs(graph, 0);
  damage(whole);
  const Entries edges = deal(context, graph);
  const SearchTree<> tree = dealt_out(context, whole);
  BfsVerdict verdict = check_bfs(edges, tree);
  if (!built_with_opencl() || context.world().size() > 1) return verdict;
  // A device that took a wrong tree would give no fault, and one that refused a right tree would.
  TreeChecker checker(edges, Graph(edges, {.device = {DeviceKind::opencl}}));
  const BfsVerdict by_device = checker.check_levels(tree);
  EXPECT_TRUE(checker.has_used_device());
  EXPECT_EQ(by_device.fault, verdict.fault);
  EXPECT_EQ(by_device.edges, verdict.edges);
  return verdict;
}

int broken_rule(const std::function<void(PlainTree&)>& damage) {
  return check(ring, damage).broken_rule;
}

TEST(BfsCheck, AcceptsARightTreeAndCountsItsTuplesWithRepeatsButNoLoops) {
  const BfsVerdict verdict = check(ring, [](PlainTree&) {});
  EXPECT_EQ(verdict.fault, std::nullopt);
  EXPECT_EQ(verdict.edges, 7);
}

TEST(BfsCheck, Rule1RejectsWhatIsNoTree) {
  EXPECT_EQ(broken_rule([](PlainTree& t) { t.parents[2] = 3, t.parents[3] = 2; }), 1);
  EXPECT_EQ(broken_rule([](PlainTree& t) { t.parents[5] = 5; }), 1);
  EXPECT_EQ(broken_rule([](PlainTree& t) { t.parents[0] = 1; }), 1);
  EXPECT_EQ(broken_rule([](PlainTree& t) { t.parents[6] = 7; }), 1);
  EXPECT_EQ(broken_rule([](PlainTree& t) { t.parents[3] = 8; }), 1);
}

TEST(BfsCheck, Rule2RejectsLevelsThatDoNotFollowTheTree) {
  EXPECT_EQ(broken_rule([](PlainTree& t) { t.parents[3] = 2; }), 2);
  EXPECT_EQ(broken_rule([](PlainTree& t) { t.levels[5] = 4; }), 2);
  EXPECT_EQ(broken_rule([](PlainTree& t) { t.levels[7] = 1; }), 2);
  EXPECT_EQ(broken_rule([](PlainTree& t) { t.levels[5] += Index{1} << 32; }), 2);
}

TEST(BfsCheck, Rule3RejectsATreeThatIsNotBreadthFirst) {
  EXPECT_EQ(broken_rule([](PlainTree& t) { t.parents[3] = 2, t.levels[3] = 3; }), 3);
}

TEST(BfsCheck, Rule4RejectsATreeThatStopsShort) {
  const BfsVerdict verdict = check(ring, [](PlainTree& t) { t.parents[5] = t.levels[5] = -1; });
  EXPECT_EQ(verdict.broken_rule, 4);
  EXPECT_EQ(verdict.fault, "index 5 is not reached, though its neighbour 2 is");
}

TEST(BfsCheck, Rule5RejectsAParentThatIsNoNeighbour) {
  EXPECT_EQ(broken_rule([](PlainTree& t) { t.parents[5] = 3; }), 5);
}

TEST(BfsCheck, TellsApartParentsAndLevelsThatShareTheirLowBits) {
  const PlainGraph deep = path(600, false);
  EXPECT_EQ(check(deep, [](PlainTree&) {}).fault, std::nullopt);
  PlainGraph shortcut = deep;
  shortcut.edges.emplace_back(0, 257);
  EXPECT_EQ(check(shortcut, [&](PlainTree& t) { t = serial_bfs(deep, 0); }).broken_rule, 3);

  const PlainGraph fork{"fork", 300, false, {{0, 1}, {0, 257}, {1, 2}}};
  EXPECT_EQ(check(fork, [](PlainTree& t) { t.parents[2] = 257; }).broken_rule, 5);
}

TEST(BfsCheck, FindsTheSameFaultsWhereEveryRankHasManyTuples) {
  const Context context(MPI_COMM_WORLD);
  const auto rule_broken_by = [&](std::size_t vertex, Index parent, Index level) {
    PlainTree whole = serial_bfs(ring, 0);
    whole.parents[vertex] = parent;
    whole.levels[vertex] = level;
    return check_bfs({context, 8, 8, Symmetry::symmetric, Buffer<Tuple>(ring.edges)},
                     dealt_out(context, whole))
        .broken_rule;
  };
  EXPECT_EQ(rule_broken_by(5, 2, 3), 0);
  EXPECT_EQ(rule_broken_by(3, 2, 3), 3);
  EXPECT_EQ(rule_broken_by(5, unreached, unreached), 4);
  EXPECT_EQ(rule_broken_by(5, 3, 3), 5);
}

TEST(BfsCheck, HoldsADirectedGraphToItsDirections) {
  const PlainGraph graph{"directed", 5, true, {{0, 1}, {1, 2}, {2, 3}, {3, 0}, {4, 0}}};
  EXPECT_EQ(check(graph, [](PlainTree&) {}).fault, std::nullopt);
  EXPECT_EQ(check(graph, [](PlainTree& t) { t.parents[4] = 0, t.levels[4] = 1; }).broken_rule, 5);
}

TEST(BfsCheck, ChecksASearchThatKeptNoLevelsAndLeavesItsTreeAsItWas) {
  const Context context(MPI_COMM_WORLD);
  const Entries edges = deal(context, ring);
  for (const DeviceKind device : all_devices()) {
    const Graph graph(edges, {.device = {device}});
    Bfs search(graph);
    search.run(5, Bfs::Record::parents);
    const SearchTree<> before = search.tree();
    const BfsVerdict verdict = TreeChecker(edges, graph).check(search);
    EXPECT_EQ(verdict.fault, std::nullopt);
    EXPECT_EQ(verdict.edges, 7);
    EXPECT_TRUE(std::ranges::equal(search.tree().parents, before.parents));
    EXPECT_NE(TreeChecker(deal(context, path(8, false)), graph).check(search).fault, std::nullopt);
  }
}

// From the second tree on it goes by tiles, of which these graphs have four.
TEST(BfsCheck, ACheckerThatIsKeptGivesTheSameVerdicts) {
  const Context context(MPI_COMM_WORLD);
  if (context.world().size() > 2) GTEST_SKIP();
  for (const bool directed : {false, true}) {
    PlainGraph fan{"fan", 70'000, directed, {{69'000, 69'000}, {69'000, 5}, {5, 66'000}}};
    for (Index v = 67'000; v < 69'990; ++v) fan.edges.emplace_back(0, v);
    fan.edges.insert(fan.edges.end(), {{0, 66'000}, {67'000, 67'001}});
    const Entries edges = deal(context, fan);
    TreeChecker checker(edges, Graph(edges, {}));
    const auto verdict_with = [&](std::size_t vertex, Index parent, Index level) {
      PlainTree whole = serial_bfs(fan, 0);
      whole.parents[vertex] = parent;
      whole.levels[vertex] = level;
      return checker.check_levels(dealt_out(context, whole));
    };
    for (int tree = 0; tree < 2; ++tree) EXPECT_EQ(verdict_with(0, 0, 0).edges, 2994);
    EXPECT_EQ(verdict_with(67'001, 67'000, 2).broken_rule, 3);
    EXPECT_EQ(verdict_with(5, unreached, unreached).broken_rule, 4);
    EXPECT_EQ(verdict_with(5, 69'256, 2).broken_rule, 5);
  }
}

TEST(BfsCheck, TheHostChecksWhereTheDeviceHasNoRoomForTheTuples) {
  const Context context(MPI_COMM_WORLD);
  if (!built_with_opencl() || context.world().size() > 1) GTEST_SKIP();
  PlainGraph repeated = ring;
  repeated.edges.resize(100'000, ring.edges.front());
  const Entries edges = deal(context, repeated);
  const Graph graph(edges, {.device = {DeviceKind::opencl}, .limits = {.memory = 1 << 20}});
  Bfs search(graph);
  search.run(0);
  TreeChecker checker(edges, graph);
  EXPECT_EQ(checker.check(search).edges, 100'000 - 2);
  EXPECT_FALSE(checker.has_used_device());
}

TEST(BfsCheck, RefusesATreeOfAnotherGraph) {
  const Context context(MPI_COMM_WORLD);
  const SearchTree<> tree = dealt_out(context, serial_bfs(path(3, false), 0));
  const Entries edges = deal(context, ring);
  EXPECT_THAT([&] { check_bfs(edges, tree); },
              fails_with(Fault::bad_input, "a parent and a level"));
  Bfs search(Graph(deal(context, path(3, false)), {}));
  search.run(0);
  EXPECT_THAT([&] { TreeChecker(edges, Graph(edges, {})).check(search); },
              fails_with(Fault::bad_input, "the graph that it ran on"));
}

}  // namespace
}  // namespace skerry::test
