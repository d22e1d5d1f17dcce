#include "skerry/arrays.hpp"
#include "skerry/elementwise.hpp"
#include "skerry/matrix_product.hpp"
#include "skerry/transpose.hpp"
#include "skerry/triangular_solver.hpp"
#include "support/algebra_test.hpp"

namespace skerry::test {
namespace {

class Overflow : public AlgebraTest {
 protected:
  static constexpr Index half = Index{1} << 62;
  static constexpr Index most = highest<Index>;
  static constexpr double inf = highest<double>;
  static constexpr double nan = std::numeric_limits<double>::quiet_NaN();

  template <class T>
  struct Cell {
    Index row;
    Index column;
    T value;
  };

  // Of a 3 x 3 matrix, all on the last rank.
  template <class T = Index>
  Entries entries_of(std::vector<Cell<T>> cells, Symmetry symmetry = Symmetry::general) const {
    if (rank + 1 < size) cells.clear();
    Entries entries{context, 3, 3, symmetry, Buffer<Tuple>(cells.size())};
    auto& values = entries.values.emplace<Buffer<T>>(cells.size());
    for (std::size_t i = 0; i < cells.size(); ++i) {
      entries.tuples[i] = {cells[i].row, cells[i].column};
      values[i] = cells[i].value;
    }
    return entries;
  }

  template <class T = Index>
  static Vector<T> vector_of(const Matrix<T>& a, std::type_identity_t<std::array<T, 3>> values) {
    Vector<T> x(a.row_distribution());
    fill<T>(x, {{0, values[0]}, {1, values[1]}, {2, values[2]}});
    return x;
  }

  static auto overflows() { return fails_with(Fault::bad_input, "overflow"); }

  std::vector<Plan> plans_with_a_hybrid() const {
    std::vector<Plan> plans = all_plans();
    if (built_with_opencl() && size <= 2)
      plans.push_back({.device = {DeviceKind::hybrid}, .limits = {.unified_memory = false}});
    return plans;
  }
};

TEST_F(Overflow, AProductWithAVectorIsExactOrRefused) {
  for (const Plan& plan : plans_with_a_hybrid()) {
    SCOPED_TRACE(describe(plan));
    const Entries entries = entries_of({{0, 0, half}, {0, 1, half}, {0, 2, -1}, {1, 2, 3}});
    Matrix<Index> a(entries, plan);
    Product product(a);
    Vector<Index> y(a.row_distribution());
    product.multiply(vector_of(a, {1, 1, 1}), y);
    EXPECT_EQ(difference(y, {{0, most}, {1, 3}, {2, 0}}), "");
    product.multiply(vector_of(a, {half, -half, 5}), y);
    EXPECT_EQ(difference(y, {{0, -5}, {1, 15}, {2, 0}}), "");

    // The second wraps around to 0.
    for (const Index factor : {1, 2})
      EXPECT_THAT([&] { product.multiply(vector_of(a, {factor, factor, 0}), y); }, overflows());
    const Vector<Index> x = vector_of(a, {2, 0, 1});
    EXPECT_THAT([&] { product.multiply(x, y, {.transposed = true}); }, overflows());
    EXPECT_THAT([&] { product.multiply(x, y, {.alpha = 2}); }, overflows());
    EXPECT_THAT([&] { product.multiply(x, y, {.beta = -1}); }, overflows());
    EXPECT_EQ(difference(y, {{0, -5}, {1, 15}, {2, 0}}), "");

    Vector<bool> first(a.row_distribution());
    first.set(0, true);
    SparseVector<Index> few(a.row_distribution());
    fill<Index>(few, {{1, 4}, {2, 2}});
    SparseProduct sparse(a);
    EXPECT_THAT([&] { sparse.multiply(few, few); }, overflows());
    sparse.multiply(few, few, {.mask = &first, .complement = true});
    EXPECT_EQ(difference(few, {{1, 6}}), "");

    a.replace_values(ValueMap(a, entries), std::vector(entries.tuples.size(), half));
    EXPECT_THAT([&] { product.multiply(x, y); }, overflows());
  }
}

TEST_F(Overflow, UnderMinPlusOnlyTheWinnerMustFit) {
  for (const Plan& plan : some_plans()) {
    const Matrix<Index> a(entries_of({{0, 0, half}, {0, 1, 2}, {1, 2, -half}}), plan);
    Product<MinPlus<Index>> product(a);
    Vector<Index> y(a.row_distribution());
    product.multiply(vector_of(a, {half + 9, 5, most}), y);
    EXPECT_EQ(difference(y, {{0, 7}, {1, most}, {2, most}}), "");
    EXPECT_THAT([&] { product.multiply(vector_of(a, {half, most, 0}), y); }, overflows());
    EXPECT_THAT([&] { product.multiply(vector_of(a, {0, 0, -half - 1}), y); }, overflows());
    EXPECT_THAT([&] { MatrixProduct<MinPlus<Index>>(a, a).result(); }, overflows());
  }
}

TEST_F(Overflow, AProductOfMatricesIsExactOrRefused) {
  for (const Plan& plan : all_plans()) {
    const Matrix<Index> a(entries_of({{0, 0, half}, {0, 1, half}, {2, 2, 7}}), plan);
    const Entries entries = entries_of({{0, 1, 9}, {1, 1, -8}, {2, 0, 3}});
    Matrix<Index> b(entries, plan);
    MatrixProduct product(a, b);
    const Matrix<Index> c = product.result();
    EXPECT_EQ(difference(multiply(c, Vector<Index>(c.column_distribution(), 1)),
                         {{0, half}, {1, 0}, {2, 21}}),
              "");
    EXPECT_EQ(check_product<PlusTimes<Index>>(a, b, c), std::nullopt);
    EXPECT_THAT([&] { multiply<PlusTimes<Index>>({a, b, b}); }, overflows());

    b.replace_values(ValueMap(b, entries), std::vector<Index>(entries.tuples.size(), 2));
    EXPECT_THAT([&] { product.result(); }, fails_with(Fault::bad_input, "(0, 1) of the product"));
    EXPECT_THAT([&] { product.stream("unwritten.mtx"); }, overflows());
    EXPECT_EQ(multiply(a, b, {.mask = a, .complement = true}).entries(), 1);
  }
}

TEST_F(Overflow, ElementwiseStepsAndReductionsAreExactOrRefused) {
  for (const Plan& plan : some_plans()) {
    const Matrix<Index> a(entries_of({}), plan);
    Vector<Index> x = vector_of(a, {half, half, -1});
    EXPECT_EQ(reduce<PlusTimes<Index>>(x), most);
    EXPECT_THAT([&] { reduce<PlusTimes<Index>>(vector_of(a, {half, 0, half})); }, overflows());
    EXPECT_EQ(dot(x, vector_of(a, {half, -half, 4})), -4);
    EXPECT_THAT([&] { dot(x, x); }, overflows());
    EXPECT_EQ(dot<MinPlus<Index>>(x, x), -2);

    SparseVector<Index> few(x.distribution());
    few.set(1, half);
    EXPECT_THAT([&] { accumulate<PlusTimes<Index>>(x, few); }, overflows());
    EXPECT_THAT([&] { add_scaled(x, 1, x); }, overflows());
    add_scaled(x, 5, x, -4);
    EXPECT_EQ(difference(x, {{0, half}, {1, half}, {2, -1}}), "");
  }
}

TEST_F(Overflow, RepeatsAndMirrorImagesAreExactOrRefused) {
  const Entries returning = entries_of({{0, 1, most}, {0, 1, 5}, {0, 1, -6}});
  Matrix<Index> a(returning, {});
  const auto expect_unchanged = [&] {
    EXPECT_EQ(multiply(a, vector_of(a, {0, 1, 0})).at(0), most - 1);
  };
  expect_unchanged();
  EXPECT_EQ(check_transpose(returning, transpose(a)), std::nullopt);
  const std::vector halves(returning.tuples.size(), half);
  EXPECT_THAT([&] { a.replace_values(ValueMap(a, returning), halves); }, overflows());
  expect_unchanged();

  const Entries twice = entries_of({{0, 1, half}, {1, 0, half}}, Symmetry::symmetric);
  EXPECT_THAT([&] { Matrix<Index>(twice, {}); }, overflows());
  EXPECT_THAT([&] { sorted(twice); }, overflows());
  EXPECT_EQ(Matrix<Index>(twice, {}, {.repeats = Repeats::keep_lightest}).entries(), 2);
  EXPECT_THAT(
      [&] {
        Matrix<Index>(entries_of({{1, 0, lowest<Index>}}, Symmetry::skew), {});
      },
      overflows());
  EXPECT_THAT([&] { vector_of(a, {}).set(std::vector<Index>(2), std::vector(2, half)); },
              overflows());
}

TEST_F(Overflow, NoConversionRoundsAnInteger) {
  EXPECT_THAT([&] { Matrix<Index>(entries_of<double>({{0, 0, 0x1p53}}), {}); }, overflows());
  EXPECT_EQ(Matrix<Index>(entries_of<double>({{0, 0, 0x1p53 - 1}}), {}).entries(), 1);
  const Partition rows = Partition::even(3, size);
  EXPECT_THAT([&] { to_csr(entries_of({{0, 0, half + 1}}), rows); }, overflows());
  EXPECT_THAT(to_csr(entries_of({{0, 0, half}}), rows).values, testing::Each(0x1p62));
}

TEST_F(Overflow, TheCheckRejectsAnIntegerThatHasWrappedAround) {
  const Entries entries = entries_of({{0, 0, half}});
  const Matrix<Index> a(entries, {});
  EXPECT_THAT(check_product<PlusTimes<Index>>(entries, vector_of(a, {4, 0, 0}), vector_of(a, {}))
                  .value_or(""),
              testing::HasSubstr("overflows"));
  EXPECT_THAT(check_product<PlusTimes<Index>>(a, a, Matrix<Index>(entries_of({{0, 0, 0}}), {}))
                  .value_or(""),
              testing::HasSubstr("overflows"));
}

TEST_F(Overflow, TheCheckAdmitsJustWhatSomeOrderOfRealsGives) {
  const auto admitted = [&](std::array<double, 3> row, double x) {
    const Entries entries = entries_of<double>({{0, 0, row[0]}, {0, 1, row[1]}, {0, 2, row[2]}});
    const Matrix<double> a(entries, {});
    std::string found;
    for (const double y : {inf, -inf, nan, 1e308, 5.0}) {
      if (!check_product<PlusTimes<double>>(entries, vector_of(a, {x, x, x}),
                                            vector_of(a, {y, 0, 0})))
        found += fmt::format("{} ", y);
    }
    return found;
  };
  EXPECT_EQ(admitted({1e308, 1e308, 0}, 1), "inf ");
  EXPECT_EQ(admitted({1e308, 1e308, -1e308}, 1), "inf 1e+308 ");
  EXPECT_EQ(admitted({1e308, 0, 0}, 1), "1e+308 ");
  EXPECT_EQ(admitted({1e308, -1e308, 2.5e307}, 4), "inf -inf nan 1e+308 ");
  EXPECT_EQ(admitted({-inf, 1, 1}, 1), "-inf ");
  EXPECT_EQ(admitted({inf, -inf, 5}, 1), "nan ");
}

TEST_F(Overflow, TheCheckFollowsASolutionBeyondTheReals) {
  for (const Plan& plan : some_plans()) {
    const Matrix<double> a(
        entries_of<double>({{0, 0, 1e-300}, {1, 0, 2}, {1, 1, 1}, {2, 0, 1}, {2, 1, 1}, {2, 2, 1}}),
        plan);
    const Vector<double> b(a.row_distribution(), 1e300);
    Vector<double> x(a.row_distribution());
    TriangularSolver(a, Triangle::lower).solve(b, x);
    EXPECT_EQ(x.at(1), -inf);
    EXPECT_EQ(check_solution(a, Triangle::lower, b, x), std::nullopt);
    for (const auto& wrong :
         {std::array{inf, inf, -inf}, {inf, -inf, 0}, {nan, nan, nan}, {1e308, -inf, inf}})
      EXPECT_NE(check_solution(a, Triangle::lower, b, vector_of(a, wrong)), std::nullopt);
  }
}

}  // namespace
}  // namespace skerry::test
