// One layout serves every operation, whichever of them its plan was made for.

#include <numeric>

#include "skerry/skerry.hpp"
#include "support/analytics_test.hpp"

namespace skerry::test {
namespace {

class SharedPlans : public AnalyticsTest {
 protected:
  std::vector<Plan> tuned_plans() const {
    using enum Kernel;
    std::vector<Plan> plans;
    for (const Kernel kernel : {bfs, sssp, pagerank, components, color, mis, triangles, apsp, spmv,
                                transpose, spgemm, sptrsv})
      plans.push_back(autotune::plan(edges, kernel, {.device = DeviceChoice{}}));
    plans.push_back({.variant = "power", .tuning = {.schedule = Schedule::cache_fit_queue}});
    return plans;
  }

  Matrix<double> matrix_for(const char* variant) const { return {edges, {.variant = variant}}; }

  const Entries edges = read_entries(context, "mesh:6x5");
};

TEST_F(SharedPlans, AGraphRunsEveryAlgorithm) {
  for (const Plan& plan : tuned_plans()) {
    SCOPED_TRACE(plan.variant);
    const Graph graph(edges, plan);
    EXPECT_EQ(bfs(graph, graph.ids().ids_of(std::array<Index, 1>{0})[0]).summary.depth, 9);
    Sssp search(graph);
    search.run(0);
    EXPECT_EQ(check_sssp(edges, search.tree()).fault, std::nullopt);
    EXPECT_EQ(check_components(edges, components(graph)), std::nullopt);
    const std::vector<double> ranks = whole_of(pagerank(graph));
    EXPECT_NEAR(std::accumulate(ranks.begin(), ranks.end(), 0.0), 1, 1e-6);

    const double farthest = distance_to(context, search.tree(), 29);
    EXPECT_NEAR(PathFinder(graph).run(0, 29, 2).at(0).length, farthest, 1e-9);
    AllPairs pairs(graph);
    pairs.run();
    EXPECT_NEAR(pairs.distance(0, 29), farthest, 1e-9);
  }
}

TEST_F(SharedPlans, AMatrixRunsEveryOperation) {
  for (const Plan& plan : tuned_plans()) {
    SCOPED_TRACE(plan.variant);
    const Matrix<double> a(edges, plan);
    const Vector<double> x(a.column_distribution(), 1);
    const Vector<double> y = multiply(a, x);
    EXPECT_EQ(check_product<PlusTimes<double>>(edges, x, y), std::nullopt);
    EXPECT_EQ(check_product<PlusTimes<double>>(a, a, multiply(a, a)), std::nullopt);
    EXPECT_EQ(check_transpose(edges, transpose(a)), std::nullopt);

    const SolveOptions unit{.unit_diagonal = true};
    Vector<double> solution(a.row_distribution());
    TriangularSolver(a, Triangle::lower, unit).solve(y, solution);
    EXPECT_EQ(check_solution(a, Triangle::lower, y, solution, unit), std::nullopt);
  }
}

TEST_F(SharedPlans, AVariantBindsItsOwnOperationAlone) {
  const Graph graph(edges, {.variant = "bellman-ford"});
  EXPECT_EQ(Sssp(graph).variant(), SsspVariant::bellman_ford);
  EXPECT_EQ(Bfs(graph).variant(), BfsVariant::direction_optimizing);

  const Matrix<double> counted = matrix_for("two-pass");
  EXPECT_EQ(MatrixProduct(counted, counted).variant(), SpgemmVariant::two_pass);
  EXPECT_EQ(MatrixProduct(counted, counted, {.variant = SpgemmVariant::progressive}).variant(),
            SpgemmVariant::progressive);
  EXPECT_EQ(Product(counted).plan().variant, "csr");

  for (const Direction direction : {Direction::push, Direction::pull}) {
    const Matrix<double> a = matrix_for(to_string(direction).c_str());
    const SparseVector<double> x(a.column_distribution());
    SparseVector<double> y(a.row_distribution());
    EXPECT_EQ(SparseProduct(a).multiply(x, y), direction);
  }
}

TEST_F(SharedPlans, EveryOperationRefusesANameThatNoneHas) {
  const auto refuses = fails_with(Fault::bad_input, "has no variant 'fastest'");
  const Graph graph(edges, {.variant = "fastest"});
  EXPECT_THAT([&] { Bfs{graph}; }, refuses);
  EXPECT_THAT([&] { Sssp{graph}; }, refuses);
  EXPECT_THAT([&] { pagerank(graph); }, refuses);
  EXPECT_THAT([&] { components(graph); }, refuses);
  EXPECT_THAT([&] { AllPairs{graph}; }, refuses);

  const Matrix<double> a = matrix_for("fastest");
  EXPECT_THAT([&] { Product{a}; }, refuses);
  EXPECT_THAT([&] { SparseProduct{a}; }, refuses);
  EXPECT_THAT([&] { multiply(a, a); }, refuses);
  EXPECT_THAT([&] { transpose(a); }, refuses);
  EXPECT_THAT([&] { TriangularSolver(a, Triangle::lower); }, refuses);
}

TEST_F(SharedPlans, OperandsOfTwoContextsAreToldApart) {
  const Matrix<double> a(edges, {});
  const Matrix<double> b(read_entries(MPI_COMM_WORLD, "mesh:6x5"), {});
  const auto refuses = fails_with(Fault::bad_input, "in another Context");
  EXPECT_THAT([&] { multiply(a, b); }, refuses);
  EXPECT_THAT([&] { multiply(a, Vector<double>(b.column_distribution())); }, refuses);
}

}  // namespace
}  // namespace skerry::test
