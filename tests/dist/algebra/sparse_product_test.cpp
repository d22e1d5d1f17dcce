#include "support/algebra_test.hpp"
#include "support/hybrid.hpp"

namespace skerry::test {
namespace {

// It would trap on an entry that x does not have.
struct Quotients : PlusTimes<std::int64_t> {
  static Value multiply(Value a, Value b) { return a / b; }
};

class SparseProducts : public AlgebraTest {
 protected:
  template <class S, class T = typename S::Value>
  static void expect_right(const PlainMatrix& plain, const Matrix<T>& a, Index step = 5) {
    SparseProduct<S> product(a);
    for (const bool transposed : {false, true}) {
      SparseVector<T> x(transposed ? a.row_distribution() : a.column_distribution());
      SparseVector<T> y(transposed ? a.column_distribution() : a.row_distribution());
      const PlainVector<T> factors = plain_vector<T>(x.size(), step);
      const PlainVector<T> right = plain_product<S>(plain, factors, transposed, false);
      fill(x, factors);
      for (const Direction direction : {Direction::push, Direction::pull}) {
        EXPECT_EQ(product.multiply(x, y, {.transposed = transposed, .direction = direction}),
                  direction);
        EXPECT_EQ(difference(y, right), "")
            << plain.name << ", " << describe(a.grid().plan()) << ", " << to_string(direction)
            << (transposed ? ", transposed" : "");
      }
    }
  }
};

TEST_F(SparseProducts, BothWaysOnEveryGridAndDevice) {
  for (const PlainMatrix& plain : awkward_matrices()) {
    for (const Plan& plan : all_plans())
      expect_right<PlusTimes<double>>(plain, matrix_of<double>(plain, plan));
  }
}

TEST_F(SparseProducts, AHybridMayChangeSidesAfterAnyProduct) {
  const ForcedHybrids hybrids(context);
  const PlainMatrix& plain = awkward_matrices()[2];
  for (const Plan& plan : hybrids.plans())
    expect_right<PlusTimes<double>>(plain, matrix_of<double>(plain, plan));
  hybrids.expect_both_have_worked();
}

TEST_F(SparseProducts, OtherSemiringsAndManyShards) {
  const PlainMatrix& plain = awkward_matrices()[2];
  for (const Plan& plan : some_plans()) {
    expect_right<OrAnd>(plain, matrix_of<bool>(plain, plan, {.shard_bytes = 1024}));
    expect_right<LargestGap>(plain, matrix_of<float>(plain, plan, {.shard_bytes = 1024}));
  }
  expect_right<PlusTimes<Complex>>(plain, matrix_of<Complex>(plain, {}));
  expect_right<MinPlus<std::int64_t>>(plain, matrix_of<std::int64_t>(plain, {}));
}

TEST_F(SparseProducts, APullMultipliesOnlyTheEntriesOfX) {
  const auto a = matrix_of<std::int64_t>({"", 1, 2, {{0, 0, 6}, {0, 1, 8}}}, {});
  SparseVector<std::int64_t> x(a.column_distribution());
  SparseVector<std::int64_t> y(a.row_distribution());
  fill(x, {{1, 2}});
  SparseProduct<Quotients>(a).multiply(x, y, {.direction = Direction::pull});
  EXPECT_EQ(difference(y, {{0, 4}}), "");
}

TEST_F(SparseProducts, ThreadsShareALargeOne) {
  if (size > 2) GTEST_SKIP();
  // Few terms for each row go through bins, and many through copies of the rows.
  for (const char* spec : {"uniform:scale=15,degree=1", "uniform:scale=13,degree=8",
                           "random:rows=600,columns=3000,density=0.03"}) {
    const PlainMatrix plain = plain_matrix(spec);
    const auto a = matrix_of<double>(plain, {}, {.shard_bytes = 1 << 18});
    expect_right<PlusTimes<double>>(plain, a, 1);
    expect_right<MinPlus<double>>(plain, a, 2);
  }
}

TEST_F(SparseProducts, AMaskKeepsRowsOutAndYMayBeX) {
  const PlainMatrix& plain = awkward_matrices()[2];
  const PlainVector<double> factors = plain_vector<double>(plain.rows, 3);
  for (const Plan& plan : all_plans()) {
    const auto a = matrix_of<double>(plain, plan);
    SparseProduct product(a);
    Vector<bool> mask(a.row_distribution());
    PlainVector<bool> even;
    for (Index row = 0; row < plain.rows; row += 2) even[row] = true;
    fill(mask, even);
    for (const bool complement : {false, true}) {
      for (const Direction direction : {Direction::push, Direction::pull}) {
        SparseVector<double> x(a.column_distribution());
        fill(x, factors);
        product.multiply(x, x, {.mask = &mask, .complement = complement, .direction = direction});
        PlainVector<double> right = plain_product<PlusTimes<double>>(plain, factors, false, false);
        std::erase_if(right,
                      [&](const auto& entry) { return even.contains(entry.first) == complement; });
        EXPECT_EQ(difference(x, right), "") << describe(plan);
      }
    }
  }
}

TEST_F(SparseProducts, ItPullsOnlyWhereMostEntriesAreTouched) {
  const PlainMatrix plain = plain_matrix("uniform:scale=9,degree=8");
  for (const Plan& plan : some_plans()) {
    const Entries entries = deal(context, plain);
    Matrix<double> a(entries, plan);
    SparseProduct product(a);
    SparseVector<double> x(a.column_distribution());
    SparseVector<double> y(a.row_distribution());
    fill(x, plain_vector<double>(plain.columns, 100));
    EXPECT_EQ(product.multiply(x, y), Direction::push);
    fill(x, plain_vector<double>(plain.columns));
    EXPECT_EQ(product.multiply(x, y), Direction::pull);
    EXPECT_EQ(product.terms(x), a.entries());
    EXPECT_EQ(check_product<PlusTimes<double>>(entries, x, y), std::nullopt);

    a.replace_values(ValueMap(a, entries), std::vector<double>(entries.tuples.size(), 0));
    product.multiply(x, y);
    for (const double value : y.values()) EXPECT_EQ(value, 0);
    EXPECT_NE(check_product<PlusTimes<double>>(entries, x, y), std::nullopt);
  }
}

}  // namespace
}  // namespace skerry::test
