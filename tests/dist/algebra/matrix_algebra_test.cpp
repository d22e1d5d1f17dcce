// Random chains of operations against a serial reference, and what the algebra refuses.

#include "skerry/matrix_algebra.hpp"

#include <random>

#include "skerry/matrix_product.hpp"
#include "skerry/submatrices.hpp"
#include "skerry/transpose.hpp"
#include "support/algebra_test.hpp"
#include "support/whole_matrix.hpp"

namespace skerry::test {
namespace {

// A matrix beside what it should be.
template <class T>
struct Twin {
  Matrix<T> matrix;
  Whole<T> whole;
};

// All ranks draw the same. Values stay small whole numbers, so every type computes them exactly.
template <class T>
class RandomChain {
 public:
  static constexpr int kinds = 16;

  RandomChain(Context context, Plan plan, MatrixOptions options, unsigned seed)
      : context_(std::move(context)), plan_(std::move(plan)), options_(options), random_(seed) {}

  /// Takes each kind of step once, in a random order. Returns the first that goes wrong.
  std::string run() {
    std::vector<int> order(kinds);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::shuffle(order, random_);
    Twin<T> a = drawn(1 + below(150), 1 + below(150));
    for (const int kind : order) {
      a = step(kind, a);
      // Looking at a result brings it to the host, so some are used unseen.
      if (below(2) == 0 && whole_of(a.matrix) != a.whole) return fmt::format("step {}", kind);
      if (!fault_.empty()) return fault_;
      if (a.whole.cells.size() < 40) a = sum(a, drawn(a.whole.rows, a.whole.columns), {});
    }
    return whole_of(a.matrix) == a.whole ? "" : "the end";
  }

 private:
  struct Masking {
    MaskOptions options{};
    std::optional<Whole<T>> whole{};

    bool allows(const Place& place) const {
      return !whole || whole->cells.contains(place) != options.complement;
    }
    Whole<T> on(const Whole<T>& all) const {
      return all.where([&](Place place, T) { return allows(place); });
    }
  };

  Index below(Index end) { return static_cast<Index>(random_() % static_cast<unsigned>(end)); }
  T small() { return static_cast<T>(below(9) - 4); }

  // Some rows are long, and some indices have no entry.
  Twin<T> drawn(Index rows, Index columns) {
    Whole<T> whole{rows, columns, {}};
    const Index hub = below(rows);
    for (Index k = below(4 * rows) + rows; k > 0; --k) {
      const Index row = k % 3 == 0 ? hub : below(rows - rows / 8);
      whole.cells[{row, below(columns - columns / 8)}] = small();
    }
    return {{deal(context_, whole.plain()), plan_, options_}, whole};
  }

  Masking masking(Index rows, Index columns) {
    if (below(3) > 0) return {};
    const Twin<T> mask = drawn(rows, columns);
    return {{mask.matrix, below(3) > 0}, mask.whole};
  }

  std::pair<Vector<T>, PlainVector<T>> vector_on(const SharedDistribution& side) {
    PlainVector<T> plain;
    for (Index i = 0; i < side->size(); ++i) plain[i] = small();
    Vector<T> vector(side);
    fill(vector, plain);
    return {std::move(vector), plain};
  }

  std::vector<Index> indices_into(Index size, bool may_repeat) {
    std::vector<Index> all(static_cast<std::size_t>(size));
    std::iota(all.begin(), all.end(), 0);
    std::ranges::shuffle(all, random_);
    all.resize(all.size() - all.size() / 4);
    for (Index k = may_repeat ? below(3) * 10 : 0; k > 0; --k) all.push_back(below(size));
    if (below(2) == 0) std::ranges::sort(all);
    return all;
  }

  static Twin<T> tamed(Matrix<T> matrix, const Whole<T>& whole) {
    return {apply(std::move(matrix), SKERRY_EXPRESSION(min(max(a, -s), s)), 9),
            whole.mapped([](Place, T value) { return std::clamp<T>(value, -9, 9); })};
  }

  Twin<T> sum(const Twin<T>& a, const Twin<T>& b, const Masking& mask) {
    Whole<T> whole = b.whole;
    for (const auto& [place, value] : a.whole.cells) whole.cells[place] += value;
    return {ewise_add(a.matrix, b.matrix, mask.options), mask.on(whole)};
  }

  Twin<T> product(const Twin<T>& a) {
    const Twin<T> b = drawn(a.whole.columns, 1 + below(150));
    const Masking mask = masking(a.whole.rows, b.whole.columns);
    Whole<T> whole{a.whole.rows, b.whole.columns, {}};
    for (const auto& [left, factor] : a.whole.cells) {
      for (const auto& [column, value] : b.whole.row(left.second))
        whole.cells[{left.first, column}] += factor * value;
    }
    return tamed(multiply(a.matrix, b.matrix, {mask.options.mask, mask.options.complement}),
                 mask.on(whole));
  }

  Twin<T> extracted(const Twin<T>& a, bool all_columns) {
    const std::vector<Index> rows = indices_into(a.whole.rows, true);
    const std::vector<Index> columns = indices_into(a.whole.columns, true);
    Whole<T> whole{std::ssize(rows), all_columns ? a.whole.columns : std::ssize(columns), {}};
    for (Index i = 0; i < whole.rows; ++i) {
      for (Index j = 0; j < whole.columns; ++j) {
        const auto found =
            a.whole.cells.find({*(rows.begin() + i), all_columns ? j : *(columns.begin() + j)});
        if (found != a.whole.cells.end()) whole.cells[{i, j}] = found->second;
      }
    }
    const Masking mask = masking(whole.rows, whole.columns);
    return {extract(a.matrix, rows, all_columns ? Indices::all() : columns, mask.options),
            mask.on(whole)};
  }

  Twin<T> assigned(Twin<T> c, const Masking& mask) {
    const std::vector<Index> rows = indices_into(c.whole.rows, false);
    const std::vector<Index> columns = indices_into(c.whole.columns, false);
    const Twin<T> part = drawn(std::ssize(rows), std::ssize(columns));
    for (Index i = 0; i < part.whole.rows; ++i) {
      for (Index j = 0; j < part.whole.columns; ++j) {
        const Place place{*(rows.begin() + i), *(columns.begin() + j)};
        if (!mask.allows(place)) continue;
        c.whole.cells.erase(place);
        if (part.whole.cells.contains({i, j})) c.whole.cells[place] = part.whole.cells.at({i, j});
      }
    }
    assign(c.matrix, rows, columns, part.matrix, mask.options);
    return c;
  }

  Twin<T> largest_three(const Twin<T>& a, const Masking& mask) {
    const Whole<T> allowed = mask.on(a.whole);
    return {largest(a.matrix, 3, mask.options), allowed.where([&](Place place, T value) {
              return std::ranges::count_if(allowed.row(place.first), [&](const auto& other) {
                       return std::pair(-other.second, other.first) <
                              std::pair(-value, place.second);
                     }) < 3;
            })};
  }

  void check_vectors(const Twin<T>& a, const Masking& mask) {
    const auto [x, plain_x] = vector_on(a.matrix.column_distribution());
    PlainVector<T> rows;
    PlainVector<T> columns;
    PlainVector<T> diagonal;
    for (Index i = 0; i < a.whole.rows; ++i) rows[i] = diagonal[i] = 0;
    for (Index j = 0; j < a.whole.columns; ++j) columns[j] = lowest<T>;
    for (const auto& [place, value] : a.whole.cells) {
      if (place.first == place.second) diagonal[place.first] = value;
      if (!mask.allows(place)) continue;
      rows[place.first] += value;
      columns[place.second] = std::max(columns[place.second], value);
    }
    const PlainVector<T> y = plain_product<PlusTimes<T>>(a.whole.plain(), plain_x, false, true);
    const Vector<T> found = multiply(a.matrix, x);
    Vector<T> back(a.matrix.column_distribution());
    Product(a.matrix).multiply(found, back, {.transposed = true});
    std::string wrong = difference(reduce_rows(a.matrix, mask.options), rows);
    wrong += difference(reduce_columns<MaxMin<T>>(a.matrix, mask.options), columns);
    wrong += difference(diagonal_of(a.matrix), diagonal);
    wrong += difference(found, y);
    wrong += difference(back, plain_product<PlusTimes<T>>(a.whole.plain(), y, true, true));
    if (context_.world().any(!wrong.empty())) fault_ = "a vector " + wrong;
  }

  Twin<T> step(int kind, const Twin<T>& a) {
    const Masking mask = masking(a.whole.rows, a.whole.columns);
    const Whole<T> allowed = mask.on(a.whole);
    const Index k = below(41) - 20;
    switch (kind) {
      case 0:
        return sum(a, drawn(a.whole.rows, a.whole.columns), mask);
      case 1: {
        const Twin<T> b =
            sum(drawn(a.whole.rows, a.whole.columns), a, masking(a.whole.rows, a.whole.columns));
        return tamed(
            ewise_mult(a.matrix, b.matrix, SKERRY_EXPRESSION(a - s * b), 2, mask.options),
            allowed.where([&](Place at, T) { return b.whole.cells.contains(at); })
                .mapped([&](Place at, T value) { return value - 2 * b.whole.cells.at(at); }));
      }
      case 2:
        return {select(a.matrix, SKERRY_EXPRESSION(a >= s), -1, mask.options),
                allowed.where([](Place, T value) { return value >= -1; })};
      case 3: {
        const auto bounds = vector_on(a.matrix.row_distribution());
        return {
            select(a.matrix, per_row(bounds.first), SKERRY_EXPRESSION(a >= b), 0, mask.options),
            allowed.where([&](Place at, T value) { return value >= bounds.second.at(at.first); })};
      }
      case 4: {
        const auto d = vector_on(a.matrix.column_distribution());
        return tamed(
            scale(a.matrix, per_column(d.first), mask.options),
            allowed.mapped([&](Place at, T value) { return value * d.second.at(at.second); }));
      }
      case 5: {
        const auto d = vector_on(a.matrix.row_distribution());
        return tamed(
            multiply(diagonal_matrix(d.first), a.matrix),
            a.whole.mapped([&](Place at, T value) { return value * d.second.at(at.first); }));
      }
      case 6:
        return {tril(a.matrix, k, mask.options),
                allowed.where([&](Place at, T) { return at.second <= at.first + k; })};
      case 7:
        return {offdiag(triu(a.matrix, k, mask.options), k + 1), allowed.where([&](Place at, T) {
                  return at.second >= at.first + k && at.second != at.first + k + 1;
                })};
      case 8:
        return largest_three(a, mask);
      case 9:
        return product(a);
      case 10:
        return {transpose(a.matrix), a.whole.transposed()};
      case 11:
        return extracted(a, false);
      case 12:
        return extracted(a, true);
      case 13:
        return assigned(a, mask);
      default:
        check_vectors(a, mask);
    }
    return a;
  }

  Context context_;
  Plan plan_;
  MatrixOptions options_;
  std::mt19937 random_;
  std::string fault_;
};

class MatrixAlgebra : public AlgebraTest {
 protected:
  // A device with its own memory stands in for a card.
  std::vector<Plan> plans_with_a_card() const {
    std::vector<Plan> plans = all_plans();
    if (plans.back().device.kind == DeviceKind::cpu) return plans;
    plans.push_back(some_plans().back());
    plans.back().limits.unified_memory = false;
    return plans;
  }

  template <class T>
  void run_chains(const std::vector<Plan>& plans, unsigned seeds) {
    for (unsigned seed = 0; const Plan& plan : plans) {
      const Grid keeps_the_device(context, plan);
      for (unsigned i = 0; i < seeds; ++i, ++seed) {
        const MatrixOptions options{.shard_bytes = seed % 3 == 2 ? 1500 : std::size_t{1} << 20};
        EXPECT_EQ(RandomChain<T>(context, plan, options, seed).run(), "")
            << describe(plan) << ", seed " << seed;
      }
    }
  }

  const PlainMatrix small{"small", 3, 4, {{0, 0, 2}, {0, 3, -5}, {2, 1, 7}}};
};

TEST_F(MatrixAlgebra, RandomChainsOfDoublesMatchTheReference) {
  run_chains<double>(plans_with_a_card(), size == 1 ? 12 : size <= 4 ? 3 : 1);
}

TEST_F(MatrixAlgebra, RandomChainsOfShortIntegersMatchTheReference) {
  std::vector<Plan> plans = some_plans();
  if (plans.size() > 1 && size <= 2) plans.push_back({.device = {DeviceKind::hybrid}});
  run_chains<std::int32_t>(plans, size == 1 ? 6 : 1);
}

TEST_F(MatrixAlgebra, ThreadsShareTheRowsOfALargeMatrix) {
  const PlainMatrix plain = plain_matrix("kronecker:scale=12,directed=1");
  const Matrix<double> a = matrix_of<double>(plain, some_plans().front());
  const Whole<double> whole = whole_of(a);
  Whole<double> sum = whole.transposed();
  for (const auto& [place, value] : whole.cells) sum.cells[place] += value;
  const Matrix<double> both = ewise_add(a, transpose(a));
  EXPECT_TRUE(whole_of(both) == sum);
  EXPECT_TRUE(whole_of(ewise_mult(tril(both), apply(both, SKERRY_EXPRESSION(a * 0 + 1)))) ==
              sum.where([](Place at, double) { return at.second <= at.first; }));
  std::vector<Index> reversed(static_cast<std::size_t>(plain.rows));
  std::iota(reversed.rbegin(), reversed.rend(), 0);
  EXPECT_TRUE(whole_of(extract(extract(both, reversed, reversed), reversed, reversed)) == sum);
}

TEST_F(MatrixAlgebra, NoMatrixCrossesToTheHostBetweenOperations) {
  const Plan plan = plans_with_a_card().back();
  if (size > 1 || plan.limits.unified_memory) GTEST_SKIP() << "it takes one rank with OpenCL";
  const Matrix<double> a = matrix_of<double>(plain_matrix("mesh:100x100"), plan);
  Matrix<double> flow = multiply(a, a);
  const Vector<double> x(a.column_distribution(), 1);
  const std::size_t before = context.device_usage().bytes_copied;
  for (int round = 0; round < 3; ++round) {
    flow = largest(ewise_add(multiply(flow, transpose(flow), {.mask = flow}), a), 9);
    flow = scale(select(flow, SKERRY_EXPRESSION(a != 0)), per_row(multiply(flow, x)));
    flow = combine(flow, per_column(reduce_columns(tril(flow))), SKERRY_EXPRESSION(a > b));
  }
  EXPECT_GT(flow.entries(), 10'000);
  EXPECT_LT(context.device_usage().bytes_copied - before, 4000);
}

TEST_F(MatrixAlgebra, MatricesGiveWayOnAFullDevice) {
  Plan plan = plans_with_a_card().back();
  if (plan.limits.unified_memory) GTEST_SKIP() << "it takes OpenCL";
  plan.limits.memory = 3 << 20;
  const Matrix<double> a = matrix_of<double>(plain_matrix("mesh:100x100"), plan);
  std::vector<Matrix<double>> multiples{a};
  while (multiples.size() < 12) multiples.push_back(ewise_add(multiples.back(), a));
  const Whole<double> whole = whole_of(a);
  for (const std::size_t i : {std::size_t{1}, std::size_t{11}}) {
    EXPECT_TRUE(whole_of(ewise_add(multiples[i], a)) == whole.mapped([&](Place, double value) {
      return value * static_cast<double>(i + 2);
    }));
  }
}

TEST_F(MatrixAlgebra, WhatIsPreparedFollowsValuesThatWereMadeOnTheDevice) {
  for (const Plan& plan : plans_with_a_card()) {
    SCOPED_TRACE(describe(plan));
    Matrix<double> a = apply(matrix_of<double>(small, plan), SKERRY_EXPRESSION(-a));
    Product product(a);
    Transposition turned(a);
    MatrixProduct squares(a, turned.result());
    const Matrix<double> result = squares.result();
    EXPECT_EQ(reduce<PlusTimes<double>>(result), 78);
    a.replace_values(apply(a, SKERRY_EXPRESSION(a * s), -2));
    Vector<double> y(a.row_distribution());
    product.multiply(Vector<double>(a.column_distribution(), 1), y);
    EXPECT_EQ(difference(y, {{0, -6}, {1, 0}, {2, 14}}), "");
    EXPECT_TRUE(whole_of(squares.result()) ==
                (Whole<double>{3, 3, {{{0, 0}, 116}, {{2, 2}, 196}}}));
    EXPECT_EQ(reduce<PlusTimes<double>>(result), 312);
    EXPECT_THAT([&] { a.replace_values(tril(a)); }, fails_with(Fault::bad_input, "other places"));
  }
}

TEST_F(MatrixAlgebra, SemiringsKeepTheOrderOfTheirFactors) {
  for (const Plan& plan : some_plans()) {
    const Matrix<float> a = matrix_of<float>(small, plan);
    const Vector<float> by_row(a.row_distribution(), 1);
    const Vector<float> by_column(a.column_distribution(), 1);
    EXPECT_EQ(whole_of(scale<LargestGap>(a, per_row(by_row))).cells.at({2, 1}), 13);
    EXPECT_EQ(whole_of(scale<LargestGap>(a, per_column(by_column))).cells.at({2, 1}), 5);
    const Matrix<float> ones = matrix_of<float>(small, plan, {.values = false});
    EXPECT_EQ(whole_of(ewise_mult<LargestGap>(a, ones)).cells.at({0, 3}), 7);
    EXPECT_EQ(whole_of(ewise_add<LargestGap>(ones, a)).cells.at({0, 3}), 1);
    const Matrix<float> with_nan = apply(a, SKERRY_EXPRESSION(sqrt(a)));
    EXPECT_TRUE(whole_of(largest(with_nan, 1)).cells.contains({0, 3}));
    EXPECT_EQ(largest(a, 0).entries(), 0);
  }
}

TEST_F(MatrixAlgebra, IntegersThatOverflowAreRefused) {
  for (const Plan& plan : some_plans()) {
    const auto overflows = fails_with(Fault::bad_input, "overflow");
    const Matrix<std::int32_t> a = matrix_of<std::int32_t>(
        {"large", 2, 2, {{0, 0, 1 << 30}, {0, 1, 1 << 30}, {1, 1, 3}}}, plan);
    EXPECT_THAT([&] { ewise_add(a, a); }, overflows);
    EXPECT_THAT([&] { ewise_mult(a, a); }, overflows);
    EXPECT_THAT([&] { ewise_mult<MinPlus<std::int32_t>>(a, a); }, overflows);
    EXPECT_THAT([&] { multiply(a, a); }, overflows);
    EXPECT_THAT([&] { reduce_rows(a); }, overflows);
    EXPECT_THAT([&] { apply(a, SKERRY_EXPRESSION(a * 2)); }, overflows);
    EXPECT_THAT([&] { scale(a, per_column(Vector<std::int32_t>(a.column_distribution(), 2))); },
                overflows);
    EXPECT_THAT(
        [&] {
          Matrix<std::int32_t>(apply<std::int64_t>(a, SKERRY_EXPRESSION(a * 2)).local_entries(),
                               plan);
        },
        overflows);
    EXPECT_EQ(reduce_columns(a).at(1), (1 << 30) + 3);
    EXPECT_EQ(whole_of(apply(a, SKERRY_EXPRESSION(a * 8 / 16))).cells.at({0, 0}), 1 << 29);
    const Matrix<std::int32_t> harmless = select(a, SKERRY_EXPRESSION(a < s), 9);
    EXPECT_EQ(whole_of(ewise_mult(a, a, {.mask = harmless})).cells.at({1, 1}), 9);
  }
}

TEST_F(MatrixAlgebra, WhatDoesNotFitIsRefusedByName) {
  const auto refused = [](const char* words) { return fails_with(Fault::bad_input, words); };
  for (const Plan& plan : some_plans()) {
    Matrix<double> a = matrix_of<double>(small, plan);
    const Matrix<double> turned = transpose(a);
    const Vector<double> x(a.column_distribution());
    EXPECT_THAT([&] { ewise_add(a, turned); }, refused("B is 4 x 3, but needs the shape 3 x 4"));
    EXPECT_THAT([&] { tril(a, 0, {turned}); }, refused("the mask is 4 x 3"));
    EXPECT_THAT([&] { tril(a, 0, {.complement = true}); }, refused("no mask"));
    EXPECT_THAT([&] { scale(a, per_row(x)); }, refused("has 4 entries, but needs 3"));
    EXPECT_THAT([&] { largest(a, -1); }, refused("negative"));
    EXPECT_THAT([&] { extract(a, {0, 3}, {1}); }, refused("the row index 3 lies outside a 3 x 4"));
    EXPECT_THAT([&] { extract(a, Indices::all(), {-1}); }, refused("the column index -1"));
    EXPECT_THAT([&] { assign(a, {0}, {1}, a); }, refused("cannot be assigned to 1 rows"));
    EXPECT_THAT(
        [&] {
          assign(a, {0, 2, 0}, Indices::all(), a);
        },
        refused("row index 0 is assigned to twice"));
    if (size > 1) {
      EXPECT_THAT([&] { extract(a, {rank % 2}, {0}); }, refused("different lists"));
    }
    EXPECT_EQ(a.entries(), 3);
    EXPECT_EQ(extract(a, std::vector<Index>(), Indices::all()).rows(), 0);
    EXPECT_NE(extract(a, Indices::all(), Indices::all()).data()->local, a.data()->local);
  }
}

}  // namespace
}  // namespace skerry::test
