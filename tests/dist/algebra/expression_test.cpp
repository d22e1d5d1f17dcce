#include <cmath>

#include "skerry/elementwise.hpp"
#include "support/algebra_test.hpp"

namespace skerry::test {
namespace {

constexpr double no_number = std::numeric_limits<double>::quiet_NaN();

class Expressions : public AlgebraTest {
 protected:
  // On every device, with the pairs of a and b as the entries of two vectors.
  template <class Result, class T, class F>
  std::vector<std::vector<Result>> results_of(const Expression<F>& f, const std::vector<T>& a,
                                              const std::vector<T>& b, T s) const {
    std::vector<std::vector<Result>> results;
    for (const Plan& plan : some_plans()) {
      const auto lie = Distribution::of_pieces(Grid(context, plan), a.size());
      const auto vector_of = [&](const std::vector<T>& values) {
        Buffer<T> piece(values.size());
        std::ranges::copy(values, piece.begin());
        Vector<T> vector(lie);
        vector.set_piece(piece);
        return vector;
      };
      Vector<Result> out(lie);
      combine(out, vector_of(a), vector_of(b), f, s);
      const Buffer<Result> found = out.values();
      results.emplace_back(found.begin(), found.end());
    }
    return results;
  }

  template <class T, class F>
  void expect_values(const Expression<F>& f, const std::vector<T>& a, const std::vector<T>& b,
                     const std::vector<Complex>& right, T s = {}) const {
    for (const std::vector<Complex>& found : results_of<Complex>(f, a, b, s)) {
      for (std::size_t i = 0; i < right.size(); ++i) {
        const bool is_right = std::isnan(right[i].real())
                                  ? std::isnan(found[i].real())
                                  : std::abs(found[i] - right[i]) <= 1e-6 * std::abs(right[i]);
        EXPECT_TRUE(is_right) << f.source << " gives " << found[i] << " for " << right[i];
      }
    }
  }
};

// Each kernel takes long to compile, so s picks among the functions.
constexpr auto each_function =
    SKERRY_EXPRESSION((int)s == 0    ? (double)abs(a)
                      : (int)s == 1  ? (double)min(a, b)
                      : (int)s == 2  ? (double)max(a, b)
                      : (int)s == 3  ? (double)lesser(a, 0.5)
                      : (int)s == 4  ? (double)greater(0, a)
                      : (int)s == 5  ? (double)plus(a, 2)
                      : (int)s == 6  ? (double)times(a, b)
                      : (int)s == 7  ? (double)sqrt(abs(b))
                      : (int)s == 8  ? (double)exp(b)
                      : (int)s == 9  ? (double)log(abs(b))
                      : (int)s == 10 ? (double)pow(b, 2)
                      : (int)s == 11 ? (double)floor(a)
                      : (int)s == 12 ? (double)ceil(a)
                      : (int)s == 13 ? (double)(isnan(a) + 2 * isinf(a))
                                     : (double)conj(real(a)) + (double)imag(a));

TEST_F(Expressions, EachFunctionMeansTheSameOfReals) {
  const std::vector<std::vector<Complex>> right{{2.5, 0.75, no_number},
                                                {-2.5, -1, no_number},
                                                {4, 0.75, no_number},
                                                {-2.5, 0.5, no_number},
                                                {0, 0.75, no_number},
                                                {-0.5, 2.75, no_number},
                                                {-10, -0.75, no_number},
                                                {2, 1, 3},
                                                {std::exp(4), std::exp(-1), std::exp(9)},
                                                {std::log(4), 0, std::log(9)},
                                                {16, 1, 81},
                                                {-3, 0, no_number},
                                                {-2, 1, no_number},
                                                {0, 0, 1, 2},
                                                {-2.5, 0.75, no_number}};
  for (std::size_t s = 0; s < right.size(); ++s) {
    SCOPED_TRACE(s);
    expect_values<double>(each_function, {-2.5, 0.75, no_number, highest<double>}, {4, -1, 9, 1},
                          right[s], static_cast<double>(s));
    expect_values<float>(each_function, {-2.5, 0.75, std::nanf(""), highest<float>}, {4, -1, 9, 1},
                         right[s], static_cast<float>(s));
  }
  for (const double s : {1, 2})
    expect_values<double>(each_function, {1}, {no_number}, {no_number}, s);
}

TEST_F(Expressions, EachFunctionMeansTheSameOfIntegers) {
  const std::vector<std::vector<Complex>> right{
      {3, 7},           {-3, -1}, {4, 7},
      {-3, 0.5},        {0, 7},   {-1, 9},
      {-12, -7},        {2, 1},   {std::exp(4), std::exp(-1)},
      {std::log(4), 0}, {16, 1},  {-3, 7},
      {-3, 7},          {0, 0},   {-3, 7}};
  for (std::size_t s = 0; s < right.size(); ++s) {
    SCOPED_TRACE(s);
    expect_values<Index>(each_function, {-3, 7}, {4, -1}, right[s], static_cast<Index>(s));
  }
  // OpenCL's own abs is unsigned, and a double would lose the last digit.
  constexpr Index odd = (Index{1} << 53) + 1;
  const auto mixed = SKERRY_EXPRESSION(abs(a) - 9 < 0 ? -(b % 4 << 1) : max(a, 0) / s);
  EXPECT_THAT((results_of<Index, Index>(mixed, {-3, odd}, {7, 0}, 1)),
              testing::Each(testing::ElementsAre(-6, odd)));
}

TEST_F(Expressions, EachFunctionMeansTheSameOfBooleans) {
  const auto bits = SKERRY_EXPRESSION(plus(a, b) + 2 * times(a, b) + 4 * min(a, b) + 8 * max(a, b) +
                                      16 * abs(a) + 32 * (int)floor(sqrt(b)));
  expect_values<bool>(bits, {false, false, true, true}, {false, true, false, true},
                      {0, 41, 25, 63});
}

TEST_F(Expressions, ComplexValuesAreNotTakenPartByPart) {
  const auto each = SKERRY_EXPRESSION(real(s) == 0   ? a * b + 1.0
                                      : real(s) == 1 ? a / b - 2.0 / b
                                      : real(s) == 2 ? plus(times(a, 2), 1) + times(conj(a), b)
                                      : real(s) == 3 ? -a / 2.0
                                      : a != b       ? max(abs(a), 1) + 1e+1 * imag(a)
                                                     : 1.0 * (a == b));
  const std::vector<Complex> a{{3, 4}, {2, -1}};
  const std::vector<Complex> b{{1, 2}, {2, -1}};
  const std::vector<std::vector<Complex>> right{{{-4, 10}, {4, -4}},
                                                {{1.8, 0.4}, {0.2, -0.4}},
                                                {{18, 10}, {10, -2}},
                                                {{-1.5, -2}, {-1, 0.5}},
                                                {45, 1}};
  for (std::size_t s = 0; s < right.size(); ++s)
    expect_values<Complex>(each, a, b, right[s], static_cast<double>(s));
  EXPECT_THAT((results_of<bool, Complex>(SKERRY_EXPRESSION(a == b), a, b, 0)),
              testing::Each(testing::ElementsAre(false, true)));
  if (!built_with_opencl()) return;
  EXPECT_THAT(([&] { results_of<Complex, Complex>(SKERRY_EXPRESSION(sqrt(a)), a, b, 0); }),
              fails_with(Fault::bad_input, "sqrt of a complex value"));
}

TEST_F(Expressions, AnIntegerStepThatIsUndefinedIsRefusedOnEveryDevice) {
  const auto steps = SKERRY_EXPRESSION(s == 0   ? a + b
                                       : s == 1 ? times(a, b)
                                       : s == 2 ? a / b
                                       : s == 3 ? a << b
                                                : abs(a));
  constexpr Index half = Index{1} << 62;
  const std::vector<std::pair<Index, Index>> operands{
      {half, half}, {half, 2}, {1, 0}, {half, 1}, {lowest<Index>, 0}};
  for (const Plan& plan : some_plans()) {
    const auto lie = Distribution::of_pieces(Grid(context, plan), 2);
    for (Index s = 0; const auto& [a, b] : operands) {
      Vector<Index> x(lie, 1);
      Vector<Index> y(lie, 1);
      x.set(1, a);
      y.set(1, b);
      EXPECT_THAT([&] { combine(x, x, y, steps, s); }, fails_with(Fault::bad_input, "overflow"));
      EXPECT_EQ(x.at(1), a) << s;
      ++s;
    }
    Vector<Index> whole(lie);
    const auto copy = SKERRY_EXPRESSION(a);
    apply(whole, Vector<double>(lie, -2.5), copy);
    EXPECT_EQ(whole.at(0), -2);
    for (const double value : {0x1p63, no_number}) {
      EXPECT_THAT([&] { apply(whole, Vector<double>(lie, value), copy); },
                  fails_with(Fault::bad_input, "overflow"));
    }
  }
}

// Its addition looks at both parts.
struct Strongest : PlusTimes<Complex> {
  static Complex add(Complex a, Complex b) { return std::norm(a) < std::norm(b) ? b : a; }
  static constexpr const char* add_source = "dot(a, a) < dot(b, b) ? b : a";
};

TEST_F(Expressions, AtomicsRefuseAnAdditionThatMixesTheParts) {
  if (!built_with_opencl()) GTEST_SKIP();
  const auto a = matrix_of<Complex>({"", 1, 1, {{0, 0, 1}}}, {.device = {DeviceKind::opencl}});
  EXPECT_THAT([&] { SparseProduct<Strongest>{a}; }, fails_with(Fault::bad_input, "two parts"));
}

}  // namespace
}  // namespace skerry::test
