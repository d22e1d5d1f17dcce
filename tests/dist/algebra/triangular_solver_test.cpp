#include "skerry/triangular_solver.hpp"

#include "support/algebra_test.hpp"

namespace skerry::test {
namespace {

// Its pivots are powers of two, so that a solution of whole numbers is found exactly.
PlainMatrix with_pivots(PlainMatrix plain) {
  std::erase_if(plain.cells, [](const PlainMatrix::Cell& cell) { return cell.row == cell.column; });
  for (Index i = 0; i < plain.rows; ++i) plain.cells.push_back({i, i, i % 3 == 0 ? -2 : 1});
  return plain;
}

PlainMatrix triangle_of(PlainMatrix plain, Triangle triangle, bool unit) {
  std::erase_if(plain.cells, [&](const PlainMatrix::Cell& cell) {
    return cell.row == cell.column ? unit
                                   : (cell.column < cell.row) != (triangle == Triangle::lower);
  });
  for (Index i = 0; unit && i < plain.rows; ++i) plain.cells.push_back({i, i, 1});
  return plain;
}

Index levels_of(const PlainMatrix& triangle) {
  std::vector<PlainMatrix::Cell> cells = triangle.cells;
  std::ranges::sort(cells, {},
                    [](const auto& cell) { return cell.column < cell.row ? cell.row : -cell.row; });
  std::map<Index, Index> above;
  Index most = 0;
  for (const auto& [row, column, value] : cells) {
    if (row != column) most = std::max(most, above[row] = std::max(above[row], above[column] + 1));
  }
  return triangle.rows == 0 ? 0 : most + 1;
}

constexpr std::array all_solve_variants{SolveVariant::sync_free, SolveVariant::level};

class Solves : public AlgebraTest {
 protected:
  template <class T>
  void expect_right(const PlainMatrix& plain, const std::vector<Plan>& plans, Triangle triangle,
                    bool unit = false, MatrixOptions options = {}) const {
    const PlainMatrix part = triangle_of(plain, triangle, unit);
    const PlainVector<T> right = plain_vector<T>(plain.rows);
    const PlainVector<T> given = plain_product<PlusTimes<T>>(part, right, false, true);
    const Index levels = levels_of(part);
    for (const Plan& plan : plans) {
      const Matrix<T> a = matrix_of<T>(plain, plan, options);
      Vector<T> b(a.row_distribution());
      fill(b, given);
      for (const SolveVariant variant : all_solve_variants) {
        SCOPED_TRACE(fmt::format("{}, {}, {}", plain.name, describe(plan), to_string(variant)));
        TriangularSolver<T> solver(a, triangle, {unit, variant});
        EXPECT_EQ(solver.variant(),
                  a.grid().device_info().device_scope ? variant : SolveVariant::level);
        EXPECT_EQ(solver.levels(), levels);
        for (int again = 0; again < 2; ++again) {
          Vector<T> x(a.row_distribution(), std::numeric_limits<float>::quiet_NaN());
          solver.solve(b, x);
          EXPECT_EQ(difference(x, right), "");
        }
      }
    }
  }

  PlainMatrix mesh = with_pivots(plain_matrix("mesh:7x5,points=9,dof=2"));
  PlainMatrix skewed = plain_matrix("kronecker:scale=8,edgefactor=4");
};

TEST_F(Solves, BothVariantsAndTrianglesOnEveryGridAndDevice) {
  expect_right<double>(with_pivots(skewed), all_plans(), Triangle::lower);
  expect_right<double>(skewed, all_plans(), Triangle::upper, /*unit=*/true);
  expect_right<double>({"0 x 0", 0, 0, {}}, some_plans(), Triangle::lower);
}

TEST_F(Solves, ManyTasksALongRowAndSmallShards) {
  PlainMatrix large = plain_matrix("mesh:40x40x8,points=7");
  for (Index column = 0; column < 3000; ++column)
    large.cells.push_back({large.rows - 1, column, 1});
  expect_right<double>(with_pivots(large), some_plans(), Triangle::lower);
  std::vector<Plan> plans = some_plans();
  plans.back().limits.unified_memory = false;
  expect_right<double>(mesh, plans, Triangle::upper, false, {.shard_bytes = 512});
  expect_right<float>(mesh, {Plan{.order = Order::rcm}}, Triangle::lower);
}

TEST_F(Solves, GoByLevelsOnADeviceWithoutDeviceScope) {
  if (!built_with_opencl()) GTEST_SKIP();
  const Plan plan{.device = {DeviceKind::opencl}, .limits = {.device_scope = false}};
  expect_right<double>(mesh, {plan}, Triangle::lower);
  EXPECT_EQ(TriangularSolver(matrix_of<double>(mesh, plan), Triangle::lower).variant(),
            SolveVariant::level);
}

TEST_F(Solves, ManyComplexSidesInPlacePassTheCheck) {
  for (const Plan& plan : size <= 2 ? some_plans() : std::vector{Plan()}) {
    const Matrix<Complex> a = matrix_of<Complex>(mesh, plan);
    std::vector<Vector<Complex>> b;
    std::vector<Vector<Complex>> x;
    for (const Complex value : {Complex(1, 2), Complex(-3, 0), Complex(0, 0.5)}) {
      b.emplace_back(a.row_distribution(), value);
      x.emplace_back(a.row_distribution(), value);
    }
    TriangularSolver(a, Triangle::upper).solve(x, x);
    for (std::size_t k = 0; k < b.size(); ++k)
      EXPECT_EQ(check_solution(a, Triangle::upper, b[k], x[k]), std::nullopt) << describe(plan);
    EXPECT_NE(check_solution(a, Triangle::upper, b[0], x[1]), std::nullopt);
    EXPECT_NE(check_solution(a, Triangle::lower, b[0], x[0]), std::nullopt);
  }
}

TEST_F(Solves, NewValuesAreFollowedAndTheirPivotsChecked) {
  for (const Plan& plan : some_plans()) {
    const Entries entries = deal(context, mesh);
    Matrix<double> a(entries, plan);
    TriangularSolver solver(a, Triangle::lower);
    const Vector<double> b(a.row_distribution(), 0x1p-1000);
    Vector<double> x(a.row_distribution());
    const auto give = [&](double pivot, double other) {
      std::vector<double> values;
      for (const Tuple tuple : entries.tuples) values.push_back(tuple.is_loop() ? pivot : other);
      a.replace_values(ValueMap(a, entries), values);
    };
    give(0, 1);
    EXPECT_THAT([&] { solver.solve(b, x); },
                fails_with(Fault::bad_input, "row 0, counted from 0, is zero"));
    give(0x1p-1060, 0);  // Whose reciprocal is infinite.
    solver.solve(b, x);
    EXPECT_THAT(x.values(), testing::Each(0x1p60)) << describe(plan);
    give(4, 0.25);
    solver.solve(b, x);
    EXPECT_EQ(check_solution(a, Triangle::lower, b, x), std::nullopt);
  }
}

TEST_F(Solves, BadSystemsAreNamedOnEveryRank) {
  PlainMatrix holed = mesh;
  std::erase_if(holed.cells,
                [](const auto& cell) { return cell.row == cell.column && cell.row % 41 == 23; });
  const Matrix<double> a = matrix_of<double>(holed, {});
  EXPECT_THAT(
      [&] { TriangularSolver(a, Triangle::upper, {.ids = IdTable::numbered(context, 70, 1)}); },
      fails_with(Fault::bad_input, "the pivot in row 24 is missing"));
  EXPECT_THAT(
      [&] { TriangularSolver(matrix_of<double>(awkward_matrices()[0], {}), Triangle::lower); },
      fails_with(Fault::bad_input, "150 x 70"));
  Vector<double> x(Distribution::of_pieces(a.grid(), 1));
  EXPECT_THAT([&] { TriangularSolver(a, Triangle::lower, {.unit_diagonal = true}).solve(x, x); },
              fails_with(Fault::bad_input, "70 x 70"));
}

}  // namespace
}  // namespace skerry::test
