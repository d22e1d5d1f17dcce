// Ids, names and indices; results as vectors; and graphs as matrices.

#include <filesystem>

#include "skerry/algorithms.hpp"
#include "skerry/elementwise.hpp"
#include "skerry/io.hpp"
#include "support/analytics_test.hpp"

namespace skerry::test {
namespace {

using testing::ElementsAre;

template <class Source>
concept Searches = requires(const Graph& graph, Source source) {
  bfs(graph, source);
  sssp(graph, source);
  shortest_paths(graph, source, source, 1);
  graph.ids().find(source);
};

template <class Place>
concept ReadsAVector = requires(const Vector<double>& x, Place place) {
  x.at(place);
};

template <class Place>
concept HasALabel = requires(const IdTable& ids, Place place) {
  ids.label_of(place);
};

static_assert(Searches<int> && Searches<VertexId> && Searches<std::string> && !Searches<Index>);
static_assert(ReadsAVector<Index> && !ReadsAVector<VertexId>);
static_assert(std::is_copy_constructible_v<SearchTree<VertexId>>);
static_assert(HasALabel<Index> && !HasALabel<VertexId>);

class Vocabulary : public AnalyticsTest {
 protected:
  Entries numbered_from_ten() const {
    Entries edges = deal(context, WeightedGraph{12, true, {{0, 1, 2}, {1, 2, 3}, {10, 0, 7}}});
    edges.ids = IdTable::numbered(context, 12, 10);
    return edges;
  }
};

TEST_F(Vocabulary, AnIdIsNeverTakenForAnIndex) {
  const Graph graph(numbered_from_ten(), {});
  Sssp search(graph);
  for (const Vertex& source : std::vector<Vertex>{0, VertexId{10}, "10"}) {
    search.run(source);
    EXPECT_EQ(distance_to(context, search.tree(), VertexId{12}), 5);
  }
  search.run(10);
  EXPECT_EQ(search.tree().distances.at("12"), 12);
  EXPECT_THAT(route_to(context, search.tree(), VertexId{11}), ElementsAre(10, 0, 1));
}

TEST_F(Vocabulary, EveryCallTakesAName) {
  const std::string ferries =
      std::filesystem::path(__FILE__).parent_path() / "../../../examples/ferries.tsv";
  const Graph graph(read_edges(context, ferries), {});
  const SearchTree<std::string> tree = bfs(graph, "Harbour");
  const auto route = shortest_paths(graph, "Harbour", "Gannet", 1).at(0);
  EXPECT_EQ(tree.source, "Harbour");
  EXPECT_EQ(route.vertices.front() + route.vertices.back(), "HarbourGannet");
  for (std::size_t i = 0; i < tree.vertices.size(); ++i) {
    EXPECT_EQ(tree.vertices[i] == "Harbour", tree.levels[i] == 0);
    EXPECT_EQ(tree.parents[i] == "Harbour", tree.levels[i] == 0 || tree.levels[i] == 1);
  }
  const auto by_name = sssp(graph, "Harbour");
  EXPECT_EQ(by_name.vertices, tree.vertices);
  double to_gannet = 0;
  for (std::size_t i = 0; i < by_name.vertices.size(); ++i) {
    if (by_name.vertices[i] == "Gannet") to_gannet = by_name.distances[i];
  }
  EXPECT_EQ(context.world().sum(to_gannet), route.length);
  AllPairs pairs(graph);
  pairs.run();
  EXPECT_EQ(pairs.distance("Harbour", "Gannet"), route.length);
  EXPECT_EQ(pagerank(graph, {.damping = 0, .personal = {{"Skua", 1}}}).at("Skua"), 1);
  EXPECT_THAT([&] { bfs(graph, "Atlantis"); }, fails_with(Fault::bad_input, "'Atlantis'"));
}

TEST_F(Vocabulary, AResultIsAVectorThatTheHostReadsInPlace) {
  for (Plan plan : some_plans()) {
    for (const bool is_unified : {true, false}) {
      plan.limits.unified_memory = is_unified;
      const Graph graph(numbered_from_ten(), plan);
      PageRank ranking(graph);
      ranking.run();
      const std::size_t copied = context.device_usage().bytes_copied;
      VertexValues<double> ranks = ranking.ranks();
      EXPECT_EQ(context.device_usage().bytes_copied == copied, graph.device_info().unified_memory);
      apply(ranks, ranks, SKERRY_EXPRESSION(s * a), 4.0);
      EXPECT_NEAR(context.world().sum(std::accumulate(ranks.begin(), ranks.end(), 0.0)), 4, 1e-9);
      EXPECT_NEAR(reduce<PlusTimes<double>>(ranking.ranks()), 1, 1e-9);
      EXPECT_NEAR(reduce<PlusTimes<double>>(redistribute(ranks, graph.matrix().row_distribution())),
                  4, 1e-9);
    }
  }
}

TEST_F(Vocabulary, AGraphComesFromAMatrixAndGivesOneBack) {
  for (const char* spec : {"kronecker:scale=6,directed=1", "mesh:5x4"}) {
    const PlainGraph pattern = generated(spec);
    const WeightedGraph plain = weighted(pattern);
    const Index source = pattern.edges.front().row();
    for (const Plan& plan : some_plans()) {
      const Matrix<double> matrix(deal(context, plain), plan, {.repeats = Repeats::keep_lightest});
      const Graph graph(matrix);
      EXPECT_EQ(graph.is_directed(), plain.directed);
      for (const Graph& each : {graph, Graph(graph.adjacency(), graph.ids())})
        EXPECT_EQ(whole_of(tree_from(each, source).distances), serial_distances(plain, source));
      EXPECT_THAT([&] { Graph(matrix, IdTable::numbered(context, 3, 0)); },
                  fails_with(Fault::bad_input, "not as many"));
    }
  }
}

}  // namespace
}  // namespace skerry::test
