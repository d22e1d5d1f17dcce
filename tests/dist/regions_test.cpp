// The order `partition`, under which a rank holds other indices than it owns.

#include "skerry/all_pairs.hpp"
#include "skerry/components.hpp"
#include "skerry/greedy.hpp"
#include "skerry/matrix_product.hpp"
#include "skerry/operators.hpp"
#include "skerry/pagerank.hpp"
#include "skerry/routes.hpp"
#include "skerry/triangular_solver.hpp"
#include "support/analytics_test.hpp"

namespace skerry::test {
namespace {

class Regions : public AnalyticsTest {
 protected:
  std::vector<Plan> plans() const {
    std::vector<Plan> plans = some_plans();
    // Many ranks take long to open a device each.
    if (size > 2) plans.resize(1);
    for (Plan& plan : plans) plan.order = Order::partition;
    return plans;
  }

  Entries entries_of(const char* spec) const {
    return generate(context, *Generator::from_spec(spec));
  }

  // The share of the entries whose columns another rank holds.
  double cut_of(const Matrix<double>& a) const {
    const Entries own = a.local_entries();
    const Index leaving = std::ranges::count_if(
        own.tuples, [&](Tuple tuple) { return !a.column_distribution()->find(tuple.column()); });
    return static_cast<double>(context.world().sum(leaving)) / static_cast<double>(a.entries());
  }

  Plan in_rows{.grid = GridShape{size, 1}, .order = Order::partition};
};

TEST_F(Regions, FewEdgesOfAScatteredMeshLeaveThem) {
  for (const char* spec : {"mesh:150x120,scatter=1", "mesh:30x25x25,scatter=1,directed=1"}) {
    const Matrix<double> a(entries_of(spec), in_rows);
    EXPECT_LT(cut_of(a), 0.15) << spec;
    EXPECT_LT(a.data()->imbalance(), 0.02) << spec;
  }
}

TEST_F(Regions, AGraphWithoutThemIsStillSharedOut) {
  for (const char* spec : {"uniform:scale=13,degree=8", "uniform:scale=13,degree=4,directed=1"})
    EXPECT_LT(Matrix<double>(entries_of(spec), in_rows).data()->imbalance(), 0.3) << spec;
}

TEST_F(Regions, VectorsShowTheOwnersRanges) {
  const PlainMatrix plain = plain_matrix("mesh:20x15,scatter=1,directed=1");
  for (const Plan& plan : plans()) {
    const auto a = matrix_of<double>(plain, plan);
    const Partition& partition = a.column_distribution()->partition();
    const PlainVector<double> all = plain_vector<double>(plain.columns);
    std::vector<double> piece;
    for (std::size_t i = 0; i < partition.piece_size(rank); ++i)
      piece.push_back(all.at(partition.index(rank, i)));
    Vector<double> x(a.column_distribution());
    x.set_piece(piece);
    EXPECT_EQ(x.at(123), all.at(123));
    EXPECT_EQ(difference(multiply(a, x), plain_product<PlusTimes<double>>(plain, all, false, true)),
              "");

    const PlainVector<double> some = plain_vector<double>(plain.columns, 13);
    SparseVector<double> few(a.column_distribution());
    fill(few, some);
    EXPECT_EQ(difference(few, some), "");
    for (const Index index : few.indices()) EXPECT_EQ(partition.owner(index), rank);
  }
}

TEST_F(Regions, ProductsAndSolvesAreRight) {
  for (const Plan& plan : plans()) {
    const Matrix<double> a(entries_of("mesh:20x15,scatter=1,directed=1"), plan);
    EXPECT_EQ(check_product<PlusTimes<double>>(a, a, multiply(a, a)), std::nullopt);
    const Matrix<double> p(entries_of("random:rows=300,columns=40,density=0.05"), plan);
    EXPECT_EQ(check_product<PlusTimes<double>>(a, p, multiply(a, p)), std::nullopt);
    const Vector<double> b(a.row_distribution(), 1);
    Vector<double> x(a.column_distribution());
    TriangularSolver<double>(a, Triangle::lower).solve(b, x);
    EXPECT_EQ(check_solution(a, Triangle::lower, b, x), std::nullopt);
  }
}

TEST_F(Regions, ResultsOfGraphsDoNotShowThem) {
  std::vector<PlainGraph> graphs = awkward_graphs();
  graphs[2] = generated("mesh:14x9,scatter=1");
  for (const PlainGraph& plain : graphs) {
    SCOPED_TRACE(plain.name);
    const WeightedGraph with_weights = weighted(plain);
    const Entries edges = deal(context, with_weights);
    const Graph natural(edges, {.grid = in_rows.grid, .order = Order::natural});
    for (const Plan& plan : plans()) {
      const Graph graph(edges, plan);
      Bfs search(graph, {.variant = BfsVariant::top_down});
      search.run(1);
      EXPECT_EQ(whole_of(search.tree().levels), serial_bfs(plain, 1).levels);
      EXPECT_EQ(whole_of(search.tree().parents), serial_bfs(plain, 1).parents);
      EXPECT_EQ(whole_of(tree_from(graph, 1).distances), serial_distances(with_weights, 1));
      EXPECT_EQ(whole_of(components(graph)), whole_of(components(natural)));
      EXPECT_EQ(check_pagerank(edges, pagerank(graph)), std::nullopt);
    }
    EXPECT_EQ(whole_of(color(Graph(edges, in_rows))), whole_of(color(natural)));
  }
}

TEST_F(Regions, OnlyARealOverflowIsOne) {
  // Two paths that take turns in the numbering, of which the search reaches one.
  WeightedGraph plain{80, true, {}};
  for (Index v = 0; v < 78; ++v) plain.edges.push_back({v, v + 2, v == 0 ? 1e308 : 1});
  EXPECT_EQ(whole_of(tree_from(Graph(deal(context, plain), in_rows), 0).distances),
            serial_distances(plain, 0));
  plain.edges[76].weight = 1e308;
  EXPECT_THAT([&] { tree_from(Graph(deal(context, plain), in_rows), 0); },
              fails_with(Fault::bad_input, "vertex 78 overflows"));
}

TEST_F(Regions, ArraysComeFromResultsAndFollowPointers) {
  const Graph graph(entries_of("mesh:20x15,scatter=1"), plans().front());
  const auto index = indices_of(graph);
  const VertexArray<Index> opposite(
      graph, by_vertex(graph, SKERRY_VERTEX((index), { return 299 - index[v]; })));
  EXPECT_EQ(opposite.at(7), 292);
  VertexArray<Index> back(graph);
  fetch(opposite, opposite, back);
  EXPECT_TRUE(filter(graph, SKERRY_VERTEX((index, back), { return back[v] != index[v]; })).empty());
}

TEST_F(Regions, RoutesAndAllPairsWorkOnACopy) {
  const WeightedGraph plain = weighted(generated("uniform:scale=6,degree=5,directed=1"));
  const Graph graph(deal(context, plain), in_rows);
  const double distance = serial_distances(plain, 3)[40];
  EXPECT_EQ(PathFinder(graph).run(3, 40, 2).at(0).length, distance);
  AllPairs pairs(graph);
  pairs.run();
  EXPECT_EQ(pairs.distance(3, 40), distance);
}

}  // namespace
}  // namespace skerry::test
