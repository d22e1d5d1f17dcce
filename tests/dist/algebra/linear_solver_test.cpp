#include "skerry/linear_solver.hpp"

#include "skerry/elementwise.hpp"
#include "skerry/matrix_algebra.hpp"
#include "support/algebra_test.hpp"

namespace skerry::test {
namespace {

constexpr std::array all_methods{KrylovVariant::cg, KrylovVariant::gmres, KrylovVariant::bicgstab};
constexpr std::array all_preconditionings{Preconditioning::none, Preconditioning::jacobi,
                                          Preconditioning::sgs, Preconditioning::ilu};

// The generator's pattern with a dominant diagonal, and other values above it if it is `skewed`.
PlainMatrix dominant(const std::string& spec, bool skewed) {
  PlainMatrix plain = plain_matrix(spec);
  std::erase_if(plain.cells, [](const PlainMatrix::Cell& cell) { return cell.row == cell.column; });
  std::map<Index, int> sums;
  for (auto& [row, column, value] : plain.cells) {
    value = skewed && column > row ? -2 : -1;
    sums[row] -= value;
  }
  for (Index i = 0; i < plain.rows; ++i) plain.cells.push_back({i, i, sums[i] + 2});
  plain.symmetric = false;
  return plain;
}

class LinearSolves : public AlgebraTest {
 protected:
  // Returns the iterations.
  template <class T>
  Index expect_solved(const PlainMatrix& plain, LinearSolver<T> solver, const Matrix<T>& a,
                      double scale = 1) const {
    const PlainVector<T> right = plain_vector<T>(plain.rows);
    Vector<T> b(a.row_distribution());
    fill(b, plain_product<PlusTimes<T>>(plain, right, false, true));
    add_scaled(b, static_cast<T>(scale), b, T{});
    Vector<T> x(a.row_distribution());
    const auto [iterations, residual] = solver.solve(b, x);
    EXPECT_LE(residual, solver.tolerance());
    const std::vector<Index> indices = x.indices();
    const Buffer<T> values = x.values();
    double error = 0;
    for (std::size_t i = 0; i < indices.size(); ++i)
      error += std::norm(Complex(values[i]) / scale - Complex(right.at(indices[i])));
    EXPECT_LT(std::sqrt(error), 3000 * solver.tolerance());
    return iterations;
  }

  template <class T>
  Index expect_solved(const PlainMatrix& plain, const Plan& plan, const KrylovOptions& options,
                      double scale = 1) const {
    const Matrix<T> a = matrix_of<T>(plain, plan);
    return expect_solved(plain, LinearSolver<T>(a, options), a, scale);
  }

  auto solving(const PlainMatrix& plain, const KrylovOptions& options) const {
    return [a = matrix_of<double>(plain, {}), options] {
      solve(a, Vector<double>(a.row_distribution(), 1), options);
    };
  }

  PlainMatrix symmetric = dominant("mesh:9x7,points=9", false);
  PlainMatrix skewed = dominant("mesh:9x7,points=9", true);
};

TEST_F(LinearSolves, EveryMethodAndPreconditionerOnEveryGridAndDevice) {
  std::size_t turn = 0;
  for (const Plan& plan : all_plans()) {
    for (const KrylovVariant method : all_methods) {
      const Preconditioning kind = all_preconditionings.at(turn++ % all_preconditionings.size());
      SCOPED_TRACE(fmt::format("{}, {}, {}", describe(plan), to_string(method), to_string(kind)));
      expect_solved<double>(method == KrylovVariant::cg ? symmetric : skewed, plan,
                            {.variant = method, .preconditioning = kind, .restart = 11});
    }
  }
}

TEST_F(LinearSolves, FloatsComplexValuesAndSidesWhoseSquaresAreOutOfRange) {
  for (const Plan& plan : some_plans()) {
    SCOPED_TRACE(describe(plan));
    expect_solved<float>(symmetric, plan, {}, 1e-25);
    expect_solved<double>(skewed, plan, {}, 1e200);
    expect_solved<Complex>(skewed, plan, {.variant = KrylovVariant::gmres});
    expect_solved<Complex>(skewed, plan, {.variant = KrylovVariant::bicgstab});
  }
}

TEST_F(LinearSolves, BetterPreconditionersTakeFewerIterations) {
  if (size > 2) GTEST_SKIP();
  const auto with = [&](const PlainMatrix& plain, Preconditioning kind) {
    return expect_solved<double>(plain, {.order = Order::natural}, {.preconditioning = kind});
  };
  EXPECT_LT(with(symmetric, Preconditioning::sgs), with(symmetric, Preconditioning::jacobi));
  EXPECT_LT(with(skewed, Preconditioning::ilu), with(skewed, Preconditioning::jacobi));
  if (size > 1) return;
  // Elimination fills nothing into a tridiagonal matrix, so ILU(0) is exact.
  const PlainMatrix chain = dominant("mesh:40,points=3", true);
  EXPECT_EQ(with(chain, Preconditioning::ilu), 1);
  EXPECT_GT(with(chain, Preconditioning::sgs), 1);
  EXPECT_EQ(expect_solved<double>(chain, {.order = Order::degree}, {}), 1);
}

TEST_F(LinearSolves, TheDefaultsFollowTheMatrix) {
  const auto defaults = [&](const PlainMatrix& plain) {
    const Matrix<double> a = matrix_of<double>(plain, {});
    LinearSolver<double> solver(a);
    std::string names = to_string(solver.variant()) + " " + to_string(solver.preconditioning());
    expect_solved(plain, std::move(solver), a);
    return names;
  };
  EXPECT_EQ(defaults(symmetric), "cg jacobi");
  EXPECT_EQ(defaults(skewed), "gmres ilu");
  EXPECT_EQ(defaults({"a swap", 2, 2, {{0, 1, 1}, {1, 0, 1}}}), "gmres none");
  EXPECT_EQ(defaults({"indefinite", 2, 2, {{0, 0, 1}, {1, 1, -1}}}), "gmres ilu");
  EXPECT_EQ(defaults({"0 x 0", 0, 0, {}}), "cg jacobi");
}

TEST_F(LinearSolves, GetPastABreakdown) {
  const PlainMatrix indefinite{"", 2, 2, {{0, 0, 1}, {0, 1, -2}, {1, 0, -2}, {1, 1, 3}}};
  const Matrix<double> a = matrix_of<double>(indefinite, {});
  EXPECT_NEAR(solve(a, Vector<double>(a.row_distribution(), 1)).at(0), -5, 1e-6);

  const PlainMatrix chain{"", 3, 3, {{0, 0, 1}, {1, 0, 5}, {1, 1, 1}, {2, 1, 5}, {2, 2, 1}}};
  const Matrix<double> lower = matrix_of<double>(chain, {});
  Vector<double> first(lower.row_distribution());
  first.set(0, 1);
  const KrylovOptions options{KrylovVariant::bicgstab, Preconditioning::none};
  EXPECT_NEAR(solve(lower, first, options).at(2), 25, 1e-6);
}

TEST_F(LinearSolves, TheProductAndThePreconditionerMayBeTheCallers) {
  const Matrix<double> a = matrix_of<double>(skewed, {});
  Product product(a);
  LinearSolver<double> inner(a, {.tolerance = 1e-12});
  const LinearMaps<double> own{
      [&](const Vector<double>& x, Vector<double>& y) { product.multiply(x, y); },
      [&](const Vector<double>& x, Vector<double>& y) { inner.solve(x, y); }};
  EXPECT_EQ(expect_solved(skewed, LinearSolver<double>(a.row_distribution(), {}, own), a), 1);
}

TEST_F(LinearSolves, FollowNewValuesAndStartFromX) {
  const Entries entries = deal(context, symmetric);
  Matrix<double> a(entries, Plan{});
  LinearSolver<double> solver(a);
  const Vector<double> b(a.row_distribution(), 1);
  Vector<double> x(a.row_distribution());
  EXPECT_GT(solver.solve(b, x).iterations, 0);
  EXPECT_EQ(solver.solve(b, x).iterations, 0);
  EXPECT_EQ(solver.solve(Vector<double>(a.row_distribution()), x).iterations, 0);
  EXPECT_EQ(dot(x, x), 0);

  std::vector<double> values;
  for (const Tuple tuple : entries.tuples) values.push_back(tuple.row() == tuple.column() ? 4 : 0);
  a.replace_values(ValueMap(a, entries), values);
  EXPECT_EQ(solver.solve(b, x).iterations, 1);
  EXPECT_NEAR(x.at(5), 0.25, 1e-12);
}

TEST_F(LinearSolves, NewValuesGiveTheFactorsThatANewSolverWouldHave) {
  const Entries entries = deal(context, skewed);
  for (const Plan& plan : some_plans()) {
    Matrix<double> a(entries, plan);
    const KrylovOptions options{.preconditioning = Preconditioning::ilu};
    LinearSolver<double> solver(a, options);
    const Vector<double> b(a.row_distribution(), 1);
    for (int round = 0; round < 2; ++round) {
      a.replace_values(ewise_add(a, tril(a)));
      Vector<double> x(a.row_distribution());
      Vector<double> anew(a.row_distribution());
      EXPECT_EQ(solver.solve(b, x).iterations,
                LinearSolver<double>(a, options).solve(b, anew).iterations);
      EXPECT_NEAR(dot(x, b), dot(anew, b), 1e-13);  // Their products add in different orders.
    }
  }
}

TEST_F(LinearSolves, FailuresSayWhy) {
  EXPECT_THAT(solving(skewed, {.variant = KrylovVariant::cg}),
              fails_with(Fault::bad_input, "needs a symmetric matrix"));
  const PlainMatrix gap{"no second pivot", 3, 3, {{0, 0, 1}, {1, 2, 1}, {2, 1, 1}, {2, 2, 1}}};
  for (const Preconditioning kind : {Preconditioning::jacobi, Preconditioning::ilu}) {
    EXPECT_THAT(solving(gap, {.preconditioning = kind}),
                fails_with(Fault::bad_input, "the pivot in row 1, counted from 0, is"));
  }
  const PlainMatrix singular{"singular", 2, 2, {{0, 0, 1}}};
  for (const KrylovVariant method : all_methods) {
    EXPECT_THAT(solving(singular, {.variant = method, .most_iterations = 50}),
                fails_with(Fault::check_failed, "relative residual"));
  }
  const PlainMatrix turn{"a quarter turn", 2, 2, {{0, 1, 1}, {1, 0, -1}}};
  EXPECT_THAT(solving(turn, {.restart = 1}), fails_with(Fault::check_failed, "gmres stalled"));
  EXPECT_THAT(solving(turn, {.variant = KrylovVariant::bicgstab}),
              fails_with(Fault::check_failed, "bicgstab broke down"));
}

TEST_F(LinearSolves, TheDiagonalIsZeroWhereThereIsNoEntry) {
  const PlainMatrix plain{"tall", 4, 3, {{0, 0, 5}, {1, 0, 7}, {2, 1, 1}, {2, 2, -3}, {3, 2, 9}}};
  for (const Plan& plan : all_plans()) {
    EXPECT_EQ(
        difference(diagonal_of(matrix_of<double>(plain, plan)), {{0, 5}, {1, 0}, {2, -3}, {3, 0}}),
        "");
  }
}

}  // namespace
}  // namespace skerry::test
