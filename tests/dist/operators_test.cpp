#include "skerry/operators.hpp"

#include "skerry/bfs.hpp"
#include "skerry/elementwise.hpp"
#include "skerry/relaxation.hpp"
#include "support/analytics_test.hpp"
#include "support/hybrid.hpp"

namespace skerry::test {
namespace {

using detail::to_size;

template <class T>
auto values_of(const Graph& graph, const VertexArray<T>& array) {
  return by_vertex(graph, SKERRY_VERTEX((array), { return array[v]; }));
}

// The lightest of each edge, as a Graph keeps them.
std::map<std::pair<Index, Index>, double> distinct_arcs(const WeightedGraph& graph, bool reversed) {
  std::map<std::pair<Index, Index>, double> arcs;
  for (const auto& [from, to, weight] : graph.arcs()) {
    double& known = arcs.try_emplace(reversed ? std::pair(to, from) : std::pair(from, to), weight)
                        .first->second;
    known = std::min(known, weight);
  }
  return arcs;
}

class Operators : public AnalyticsTest {
 protected:
  // Calls `check(graph, reversed)` for each plan, and each way along a skewed, directed graph.
  template <class Check>
  void on_every_plan(Check check) const {
    const ForcedHybrids hybrids(context);
    std::vector<Plan> plans = all_plans();
    for (const auto& more : {plans_with_small_shards(), hybrids.plans()})
      plans.insert(plans.end(), more.begin(), more.end());
    for (const Plan& plan : plans) {
      const Graph graph(deal(context, skewed), plan);
      for (const bool reversed : {false, true}) {
        SCOPED_TRACE(describe(plan) + (reversed ? " reversed" : ""));
        check(graph, reversed);
      }
    }
  }

  template <class Weight = void>
  static Edges<Weight> edges_of(const Graph& graph, bool reversed) {
    return reversed ? Edges<Weight>(graph).reversed() : Edges<Weight>(graph);
  }

  std::vector<Index> levels_from(const Graph& graph, Index source, bool reversed = false) const {
    VertexArray<int> level(graph, -1);
    level.set(source, 0);
    Frontier frontier(graph, source);
    for (int depth = 1; !frontier.empty(); ++depth) {
      frontier = advance(edges_of(graph, reversed), frontier, first_into(level, -1),
                         SKERRY_EDGE((depth), { return depth; }));
    }
    return whole_of(values_of(graph, level));
  }

  PlainGraph pattern = generated("kronecker:scale=8,edgefactor=12,directed=1");
  WeightedGraph skewed = weighted(pattern);
};

TEST_F(Operators, AdvanceSearchesEitherWay) {
  PlainGraph turned = pattern;
  for (Tuple& edge : turned.edges) edge = {edge.column(), edge.row()};
  const Index source = pattern.edges.front().row();
  on_every_plan([&](const Graph& graph, bool reversed) {
    EXPECT_EQ(levels_from(graph, source, reversed),
              serial_bfs(reversed ? turned : pattern, source).levels);
  });
  for (const PlainGraph& plain : awkward_graphs()) {
    for (const Plan& plan : some_plans())
      EXPECT_EQ(levels_from(Graph(deal(context, plain), plan), 2), serial_bfs(plain, 2).levels)
          << plain.name;
  }
}

// A small frontier pushes, and a large one pulls. The term reads at both ends, and the condition
// keeps out every third vertex.
TEST_F(Operators, AdvanceReducesOffersAndReturnsWhoTookThem) {
  on_every_plan([&](const Graph& graph, bool reversed) {
    const auto index = indices_of(graph);
    VertexArray<float> mark(graph);
    for (const int every : {61, 2, 1}) {
      vertex_map(graph, SKERRY_VERTEX((mark, index, every),
                                      { mark[v] = (float)(index[v] % 7 + every) + 0.5F; }));
      const Frontier frontier = every == 1 ? graph : filter(graph, SKERRY_VERTEX((index, every), {
                                                              return index[v] % every == 0;
                                                            }));
      VertexArray<double> sum(graph, 5);
      VertexArray<int> most(graph, 20);
      const Edges<double> edges = edges_of<double>(graph, reversed);
      const auto term = SKERRY_EDGE((mark), { return mark[from] + 2 * mark[to] - 1.5F + weight; });
      const auto is_wanted = SKERRY_VERTEX((index), { return index[v] % 3 != 0; });
      const Index summed = advance(edges, frontier, sum_into(sum), term, is_wanted).size();
      const Index raised = advance(edges, frontier, max_into(most), term).size();

      std::vector<double> sums(to_size(skewed.vertices), 5);
      std::vector<Index> maxima(sums.size(), 20);
      for (const auto& [ends, weight] : distinct_arcs(skewed, reversed)) {
        const auto [from, to] = ends;
        if (from % every != 0) continue;
        const Index offer = from % 7 + 2 * (to % 7) + Index{3} * every + static_cast<Index>(weight);
        if (to % 3 != 0) sums[to_size(to)] += static_cast<double>(offer);
        maxima[to_size(to)] = std::max(maxima[to_size(to)], offer);
      }
      EXPECT_EQ(whole_of(values_of(graph, sum)), sums) << every;
      EXPECT_EQ(whole_of(values_of(graph, most)), maxima) << every;
      EXPECT_EQ(summed, std::ssize(sums) - std::ranges::count(sums, 5));
      EXPECT_EQ(raised, std::ssize(sums) - std::ranges::count(maxima, 20));
    }
  });
}

TEST_F(Operators, NeighborReduceSeesBothEndsInPlaceOrNot) {
  on_every_plan([&](const Graph& graph, bool reversed) {
    std::vector<Index> right(to_size(skewed.vertices), 1000);
    for (const auto& [ends, weight] : distinct_arcs(skewed, reversed)) {
      Index& least = right[to_size(ends.second)];
      least = std::min(least, ends.first - ends.second + static_cast<Index>(weight));
    }
    const auto index = indices_of(graph);
    for (const bool in_place : {false, true}) {
      if (in_place && graph.plan().tuning.sharing.cpu_share) continue;
      VertexArray<Index> least(graph);
      Total<Index> total;
      const Edges<float> edges = edges_of<float>(graph, reversed);
      const auto term =
          SKERRY_EDGE((index), { return peek(index[from]) - index[to] + (long)weight; });
      const auto finish = SKERRY_VERTEX((least, total), { total += least[v] = min(value, 1000); });
      const auto early = SKERRY_VERTEX((least), { least[v] = value; });
      in_place ? neighbor_reduce<Reduction::min>(edges, term, finish, early)
               : neighbor_reduce<Reduction::min>(edges, term, finish);
      EXPECT_EQ(whole_of(values_of(graph, least)), right);
      EXPECT_EQ(total.value(), std::accumulate(right.begin(), right.end(), Index{0}));
    }
  });
}

// The bottleneck: the heaviest edge on the way, where entering a vertex may cost more.
TEST_F(Operators, ARelaxationTakesAnyMonotoneTerm) {
  const Index source = pattern.edges.front().row();
  on_every_plan([&](const Graph& graph, bool reversed) {
    std::vector<double> right(to_size(skewed.vertices), far);
    right[to_size(source)] = 0;
    const auto arcs = distinct_arcs(skewed, reversed);
    for (std::vector<double> before; before != right;) {
      before = right;
      for (const auto& [ends, weight] : arcs) {
        const double through =
            std::max(right[to_size(ends.first)], weight + static_cast<double>(ends.second % 4));
        right[to_size(ends.second)] = std::min(right[to_size(ends.second)], through);
      }
    }
    const auto index = indices_of(graph);
    Relaxation<double> search(
        edges_of<double>(graph, reversed),
        SKERRY_EDGE((index), { return max(value, weight + (int)(index[to] % 4)); }),
        {.bucket_width = 2});
    for (search.start(source); search.advance();) continue;
    EXPECT_EQ(whole_of(by_vertex(graph, search.value())), right);
    const std::vector<Index> parents = whole_of(by_vertex(graph, search.parent()));
    for (Index vertex = 0; vertex < skewed.vertices; ++vertex) {
      const Index parent = parents[to_size(vertex)];
      EXPECT_TRUE(vertex == source                ? parent == source
                  : right[to_size(vertex)] == far ? parent == unreached
                                                  : arcs.contains({parent, vertex}));
    }
  });
}

TEST_F(Operators, LocalVisitsAreJoinedBySync) {
  on_every_plan([&](const Graph& graph, bool reversed) {
    std::vector<Index> right(to_size(skewed.vertices));
    for (const auto& [ends, weight] : distinct_arcs(skewed, reversed)) {
      right[to_size(ends.second)] += 1000;
      right[to_size(ends.first)] += ends.second % 2;
    }
    const auto index = indices_of(graph);
    VertexArray<int> count(graph);
    visit_rows(edges_of(graph, reversed), SKERRY_ROW((count), { count[v] = 1000 * (int)degree; }));
    visit_edges(edges_of(graph, reversed), SKERRY_EDGE((count), { atomic_add(count[from], 1); }),
                SKERRY_VERTEX((index), { return index[v] % 2 == 1; }));
    sync<Reduction::sum>(count);
    EXPECT_EQ(whole_of(values_of(graph, count)), right);
  });
}

TEST_F(Operators, FetchFollowsPointersToAnyRank) {
  for (const Plan& plan : all_plans()) {
    const Graph graph(deal(context, pattern), plan);
    const auto index = indices_of(graph);
    VertexArray<Index> pointer(graph);
    vertex_map(graph, SKERRY_VERTEX((pointer, index), { pointer[v] = index[v] * 37 % 257 - 1; }));
    VertexArray<Index> twice(graph, 999);
    fetch(pointer, pointer, twice);
    const auto next = [](Index vertex) { return vertex * 37 % 257 - 1; };
    const std::vector<Index> found = whole_of(values_of(graph, twice));
    for (Index vertex = 0; vertex < pattern.vertices; ++vertex)
      EXPECT_EQ(found[to_size(vertex)], next(vertex) < 0 ? 999 : next(next(vertex)));
    pointer.set(3, 256);
    EXPECT_THAT([&] { fetch(pointer, pointer, twice); }, fails_with(Fault::bad_input, "index 256"));
  }
}

TEST_F(Operators, StepsMeanTheSameOnEveryDevice) {
  for (const Plan& plan : some_plans()) {
    const Graph graph(deal(context, path(5, false)), plan);
    const auto index = indices_of(graph);
    const float half = 0.5F;
    const bool local = true;
    VertexArray<bool> is_odd(graph);
    const auto step = SKERRY_VERTEX((index, half, local, is_odd), {
      const auto global = half * (float)index[v];
      is_odd[v] = local && index[v] % 2 == 1;
      return abs(min(global, max(half, 1.5f)) - 1) + sqrt(4.0f) * floor(global) +
             (float)(scramble(7) % 2);
    });
    const auto bit = static_cast<float>(detail::mix(7) % 2);
    EXPECT_THAT(whole_of(by_vertex(graph, step)),
                testing::ElementsAre(1 + bit, 0.5 + bit, 2 + bit, 2.5 + bit, 4.5 + bit));
    EXPECT_EQ(reduce<Reduction::max>(graph, step), 4.5 + bit);
    const auto oddness = SKERRY_VERTEX((is_odd), { return is_odd[v]; });
    EXPECT_EQ(reduce<Reduction::sum>(graph, oddness), 2);
    const Frontier none =
        filter(filter(graph, oddness), SKERRY_VERTEX((is_odd), { return !is_odd[v]; }));
    EXPECT_EQ(reduce<Reduction::max>(Frontier(none), step), -far);
    EXPECT_TRUE(is_odd.at(3));
  }
}

TEST_F(Operators, TruthsAndLongLiteralsAreAsInCpp) {
  for (const Plan& plan : some_plans()) {
    const Graph graph(deal(context, path(8, false)), plan);
    const auto index = indices_of(graph);
    VertexArray<bool> flag(graph);
    const auto step = SKERRY_VERTEX((flag, index), {
      flag[v] = index[v] * 256 & 1024;
      poke(flag[v], !peek(flag[v]));
      return (int)flag[v] + (long long)((ulong)index[v] * 0x8000000000000000ULL >> 62);
    });
    EXPECT_THAT(whole_of(by_vertex(graph, step)), testing::ElementsAre(1, 3, 1, 3, 0, 2, 0, 2));
    if (plan.device.kind == DeviceKind::cpu) continue;
    static constexpr int ROWS = 100;  // NOLINT(readability-identifier-naming)
    const auto unnamed = SKERRY_VERTEX((), { return ROWS; });
    EXPECT_THAT([&] { by_vertex(graph, unnamed); }, fails_with(Fault::resources, "ROWS"));
  }
}

TEST_F(Operators, AStepFollowsItsVariables) {
  const Graph graph(deal(context, path(8, false)), {});
  VertexArray<int> now(graph);
  VertexArray<int> next(graph);
  const auto count_on = SKERRY_VERTEX((now, next), { next[v] = now[v] + 1; });
  now = VertexArray<int>(graph, 10);
  for (int round = 0; round < 5; ++round) {
    vertex_map(graph, count_on);
    std::swap(now, next);
  }
  EXPECT_EQ(now.at(7), 15);
}

TEST_F(Operators, SettledVerticesRestAndKeepTheirTotals) {
  const Graph graph(deal(context, path(8, false)), {});
  Total<double> change;
  const auto term = SKERRY_EDGE((), { return 0.5; });
  const auto finish = SKERRY_VERTEX((change), { change += value; });
  const auto early = SKERRY_VERTEX((), {});
  for (const auto& [limit, rested] : {std::pair(0.0, 0), {2, 8}, {0.25, 0}}) {
    EXPECT_EQ(neighbor_reduce<Reduction::sum>(Edges(graph), term, finish, early, {change, limit}),
              rested);
    EXPECT_EQ(change.value(), 7);
  }
}

TEST_F(Operators, ThreadsDoNotRace) {
  if (racing_plans().empty()) return;
  const PlainGraph plain = generated("kronecker:scale=14");
  const Index source = plain.edges.front().row();
  const std::vector<Index> right = serial_bfs(plain, source).levels;
  for (const Plan& plan : racing_plans())
    EXPECT_EQ(levels_from(Graph(deal(context, plain), plan), source), right);
}

TEST_F(Operators, DataStaysOnTheDeviceAndEdgesAreSentOnce) {
  if (!built_with_opencl() || size > 1) GTEST_SKIP();
  const Plan plan{.device = {DeviceKind::opencl}, .limits = {.unified_memory = false}};
  const Graph graph(deal(context, generated("uniform:scale=12")), plan);
  const auto bytes_for_a_search = [&] {
    const std::size_t before = context.device_usage().bytes_copied;
    levels_from(graph, 0);
    return context.device_usage().bytes_copied - before;
  };
  EXPECT_GT(bytes_for_a_search(), 4 * to_size(graph.edges()));
  EXPECT_LT(bytes_for_a_search(), sizeof(Index) * to_size(graph.vertices()) + 1024);
}

TEST_F(Operators, MisuseIsRefused) {
  const Graph graph(deal(context, pattern), {});
  const Graph other(deal(context, pattern), {});
  VertexArray<int> own(graph);
  const auto refuses = [](const char* words) { return fails_with(Fault::bad_input, words); };
  const auto clear = SKERRY_VERTEX((own), { own[v] = 0; });
  const auto at_to = SKERRY_EDGE((own), { return own[to]; });
  EXPECT_THAT([&] { vertex_map(other, clear); }, refuses("of one graph"));
  EXPECT_THAT([&] { advance(Edges(graph), graph, min_into(own), at_to); },
              refuses("only at `from`"));
  Relaxation<float> search(Edges{graph}, SKERRY_EDGE((), { return value + 1; }));
  search.start(0);
  EXPECT_THAT([&] { sync(search.values()); }, refuses("until a Relaxation has ended"));
  EXPECT_THAT([&] { Frontier(graph, 256); }, refuses("index 256"));
}

}  // namespace
}  // namespace skerry::test
