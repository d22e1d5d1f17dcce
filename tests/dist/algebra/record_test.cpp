// Matrices and vectors of the caller's own structs.

#include "skerry/dense_matrix.hpp"
#include "skerry/matrix_algebra.hpp"
#include "skerry/matrix_product.hpp"
#include "skerry/submatrices.hpp"
#include "skerry/transpose.hpp"
#include "support/algebra_test.hpp"
#include "support/whole_matrix.hpp"

namespace skerry::test {
namespace {

// The length of the shortest paths, and how many there are.
template <class Real, class Count>
struct Ways {
  static constexpr const char* members_source =
      sizeof(Real) == 4 ? "float length; int count;" : "double length; long count;";
  Real length;
  Count count;

  friend bool operator==(const Ways&, const Ways&) = default;
};

template <class T>
struct CountShortest {
  using Value = T;
  static T zero() { return {highest<decltype(T::length)>, 0}; }
  static T add(T a, T b) {
    return a.length < b.length ? a : b.length < a.length ? b : T{a.length, a.count + b.count};
  }
  static T multiply(T a, T b) { return {a.length + b.length, a.count * b.count}; }
  static constexpr const char* add_source =
      "a.length < b.length ? a : b.length < a.length ? b : (Value){a.length, a.count + b.count}";
  static constexpr const char* multiply_source = "(Value){a.length + b.length, a.count * b.count}";
};

using Narrow = Ways<float, std::int32_t>;
using Broad = Ways<double, std::int64_t>;

class Records : public AlgebraTest {
 protected:
  template <class T, class Real = decltype(T::length)>
  Matrix<T> diamond_on(const Plan& plan) const {
    return apply<T>(matrix_of<Real>(diamond, plan), Expression{[](Real a, Real, Real) {
                                                                 return T{a, 1};
                                                               },
                                                               "(Result){a, 1}"});
  }

  // Two shortest ways lead from 0 to 4, and one longer.
  const PlainMatrix diamond{
      "diamond", 5, 5, {{0, 1, 1}, {0, 2, 2}, {0, 3, 3}, {1, 4, 2}, {2, 4, 1}, {3, 4, 1}}};
};

TEST_F(Records, GoThroughEveryProduct) {
  using S = CountShortest<Narrow>;
  for (const Plan& plan : all_plans()) {
    SCOPED_TRACE(describe(plan));
    const Matrix<Narrow> a = diamond_on<Narrow>(plan);
    EXPECT_TRUE(whole_of(MatrixProduct<S>(a, a).result()) ==
                (Whole<Narrow>{5, 5, {{{0, 4}, {3, 2}}}}));
    EXPECT_EQ(reduce_columns<S>(a).at(4), (Narrow{1, 2}));
    const Vector<Narrow> x = reduce_rows<S>(a);
    Vector<Narrow> y(a.row_distribution());
    Product<S>(a).multiply(x, y);
    EXPECT_EQ(y.at(0), (Narrow{3, 2}));
    SparseVector<Narrow> front(a.row_distribution());
    front.set(0, {0, 1});
    SparseProduct<S> step(a);
    for (int depth = 0; depth < 2; ++depth) step.multiply(front, front, {.transposed = true});
    EXPECT_EQ(reduce<S>(front), (Narrow{3, 2}));
  }
}

TEST_F(Records, MoveWithAllTheirBits) {
  using S = CountShortest<Broad>;
  for (const Plan& plan : some_plans()) {
    SCOPED_TRACE(describe(plan));
    Matrix<Broad> a = diamond_on<Broad>(plan);
    const Entries places = a.local_entries();
    std::vector<Broad> values;
    for (const Tuple tuple : places.tuples) values.push_back({-0.5, -1 - tuple.row()});
    a.replace_values(ValueMap(a, places), values);
    const Matrix<Broad> both = ewise_add<S>(a, transpose(a));
    EXPECT_TRUE(whole_of(extract(select(both, SKERRY_EXPRESSION(a.count < s.count), {0, -2}), {4},
                                 {3, 1})) == (Whole<Broad>{1, 2, {{{0, 0}, {-0.5, -4}}}}));
    EXPECT_EQ(reduce<PlusTimes<std::int64_t>>(apply<std::int64_t>(a, SKERRY_EXPRESSION(a.count))),
              -12);
    EXPECT_EQ(diagonal_of(diagonal_matrix(reduce_rows<S>(both))).at(4), (Broad{-0.5, -9}));
    if (plan.device.kind == DeviceKind::cpu) continue;
    EXPECT_THAT([&] { reduce_columns<S>(a); }, fails_with(Fault::bad_input, "at most 8 bytes"));
  }
}

TEST_F(Records, AreNeverAddedUpOrReadAsNumbers) {
  Matrix<Narrow> a = diamond_on<Narrow>(some_plans().front());
  Vector<Narrow> x(a.row_distribution());
  const std::vector<Narrow> two(2);
  EXPECT_THAT(
      [&] {
        x.set(std::vector<Index>{1, 1}, two);
      },
      fails_with(Fault::bad_input, "repeats"));
  EXPECT_THAT(
      [&] {
        x.set(deal(context, {"column", 5, 1, {{0, 0, 1}}}));
      },
      fails_with(Fault::bad_input, "no structs"));
  const Entries twice = deal(context, {"twice", 5, 5, {{0, 1, 1}, {0, 1, 1}}});
  EXPECT_THAT(
      [&] { a.replace_values(ValueMap(a, twice), std::span(two).first(twice.tuples.size())); },
      fails_with(Fault::bad_input, "repeats"));
}

}  // namespace
}  // namespace skerry::test
