#include "skerry/dense_matrix.hpp"

#include "support/algebra_test.hpp"

namespace skerry::test {
namespace {

class DenseMatrices : public AlgebraTest {
 protected:
  // Each column is the one before, moved up by one.
  template <class S, class T = typename S::Value>
  void expect_products(const PlainMatrix& plain, const Plan& plan, const std::vector<Index>& widths,
                       MatrixOptions options = {}) {
    const Matrix<T> a = matrix_of<T>(plain, plan, options);
    DenseMatrixProduct<S> product(a);
    const auto value_at = [](Index i) { return value_from<T>(static_cast<int>(i * 7 % 11) - 3); };
    for (const Index width : widths) {
      DenseMatrix<T> x(a.column_distribution(), width);
      DenseMatrix<T> y(a.row_distribution(), width, T(1));
      std::vector<T> piece;
      for (const Index row : x.column(0).indices()) {
        for (Index j = 0; j < width; ++j) piece.push_back(value_at(row + j));
      }
      x.set_piece(piece);
      EXPECT_TRUE(std::ranges::equal(x.values(), piece));
      product.multiply(x, y);
      for (const Index j : {Index{0}, width / 2, width - 1}) {
        PlainVector<T> column;
        for (Index i = 0; i < plain.columns; ++i) column[i] = value_at(i + j);
        EXPECT_EQ(difference(y.column(j), plain_product<S>(plain, column, false, true)), "")
            << describe(plan) << ", " << plain.name << ", column " << j << " of " << width;
      }
    }
  }
};

TEST_F(DenseMatrices, EachColumnIsAProductWithAVector) {
  const PlainMatrix skewed = plain_matrix("kronecker:scale=9");
  for (const Plan& plan : all_plans())
    expect_products<PlusTimes<double>>(skewed, plan, {1, 255}, {.shard_bytes = 30'000});
  for (const Plan& plan : some_plans()) {
    for (const PlainMatrix& plain : awkward_matrices())
      expect_products<PlusTimes<float>>(plain, plan, {12});
    expect_products<LargestGap>(skewed, plan, {6});
    expect_products<PlusTimes<Complex>>(skewed, plan, {3});
  }
}

TEST_F(DenseMatrices, AResultTooLargeForTheCachesIsWrittenWhole) {
  if (size > 1) GTEST_SKIP() << "a rank's share would be too small";
  expect_products<PlusTimes<double>>(plain_matrix("mesh:200x200"), {}, {128});
}

TEST_F(DenseMatrices, TheResultMayBeTheOperandAndFaultsAreNamed) {
  for (const Plan& plan : some_plans()) {
    const auto a = matrix_of<std::int32_t>({"shift", 3, 3, {{0, 1, 1 << 20}, {1, 2, 3}}}, plan);
    DenseMatrix<std::int32_t> x(a.column_distribution(), 2, 1);
    x.set_column(1, Vector<std::int32_t>(a.column_distribution(), 1000));
    DenseMatrixProduct product(a);
    product.multiply(x, x);
    EXPECT_THAT([&] { product.multiply(x, x); }, fails_with(Fault::bad_input, "overflows 32-bit"));
    EXPECT_EQ(difference(x.column(1), {{0, 1000 << 20}, {1, 3000}, {2, 0}}), "");
    DenseMatrix<std::int32_t> wider(a.row_distribution(), 3);
    EXPECT_THAT([&] { product.multiply(x, wider); }, fails_with(Fault::bad_input, "but Y 3"));
    EXPECT_THAT([&] { x.column(2); }, fails_with(Fault::bad_input, "index 2 lies outside"));
    EXPECT_THAT([&] { x.set_piece(std::vector<std::int32_t>(7)); },
                fails_with(Fault::bad_input, "7 values"));
    EXPECT_THAT([&] { DenseMatrix<float>(a.row_distribution(), 0); },
                fails_with(Fault::bad_input, "one column"));
  }
}

}  // namespace
}  // namespace skerry::test
