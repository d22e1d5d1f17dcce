#include <cmath>

#include "skerry/detail/device.hpp"
#include "skerry/elementwise.hpp"
#include "support/algebra_test.hpp"
#include "support/allocations.hpp"
#include "support/hybrid.hpp"

namespace skerry::test {
namespace {

using enum ProductVariant;

constexpr double infinity = std::numeric_limits<double>::infinity();

class Products : public AlgebraTest {
 protected:
  // y starts with rubbish.
  template <class S, class T = typename S::Value>
  static void expect_right(const PlainMatrix& plain, const Matrix<T>& a,
                           const std::vector<ProductVariant>& variants, const Tuning& tuning = {},
                           bool also_transposed = true) {
    for (const bool transposed : {false, true}) {
      if (transposed && !also_transposed) continue;
      Vector<T> x(transposed ? a.row_distribution() : a.column_distribution());
      const PlainVector<T> factors = plain_vector<T>(x.size());
      const PlainVector<T> right = plain_product<S>(plain, factors, transposed, true);
      fill(x, factors);
      for (const ProductVariant variant : variants) {
        if (variant == symmetric && !plain.symmetric) continue;
        Vector<T> y(transposed ? a.column_distribution() : a.row_distribution(),
                    std::numeric_limits<T>::quiet_NaN());
        Product<S> product(a, variant, tuning);
        for (int again = 0; again < 2; ++again) product.multiply(x, y, {.transposed = transposed});
        EXPECT_EQ(difference(y, right), "")
            << plain.name << ", " << describe(a.grid().plan()) << ", " << to_string(variant)
            << (transposed ? ", transposed" : "");
      }
    }
  }

  // Each program takes OpenCL a while to compile, so there it gets one variant.
  template <class S>
  void expect_right_over(ProductVariant on_opencl) const {
    const PlainMatrix& mesh = awkward_matrices()[1];
    for (const Plan& plan : some_plans()) {
      const bool on_cpu = plan.device.kind == DeviceKind::cpu;
      expect_right<S>(mesh, matrix_of<typename S::Value>(mesh, plan),
                      on_cpu ? product_variants(DeviceKind::cpu) : std::vector{on_opencl});
    }
  }
};

TEST_F(Products, EveryVariantOnEveryGridAndDevice) {
  for (const PlainMatrix& plain : awkward_matrices()) {
    for (const Plan& plan : all_plans()) {
      expect_right<PlusTimes<double>>(plain, matrix_of<double>(plain, plan),
                                      product_variants(plan.device.kind));
    }
  }
}

TEST_F(Products, EverySemiringAndType) {
  expect_right_over<PlusTimes<float>>(diagonals);
  expect_right_over<PlusTimes<Complex>>(csr5);
  expect_right_over<OrAnd>(csr_adaptive);
  expect_right_over<MinPlus<std::int64_t>>(sliced);
  expect_right_over<MaxMin<double>>(csr);
  expect_right_over<MinSecond<float>>(sliced);
  expect_right_over<LargestGap>(csr5);
}

TEST_F(Products, OnOpenClAHubKeepsItsDigitsInSinglePrecision) {
  if (!built_with_opencl() || size > 1) GTEST_SKIP();
  constexpr Index vertices = 200'000;
  const Matrix<float> a(deal(context, star(vertices, 0)), {.device = {DeviceKind::opencl}});
  const Vector<float> x(a.column_distribution(), -0.1F);
  EXPECT_NEAR(reduce<PlusTimes<float>>(x) / double{vertices}, -0.1F, 2e-7);
  for (const ProductVariant variant : product_variants(DeviceKind::opencl)) {
    Vector<float> y(a.row_distribution());
    Product(a, variant).multiply(x, y);
    EXPECT_NEAR(reduce<MinPlus<float>>(y) / double{vertices}, -0.1F, 2e-7) << to_string(variant);
  }
}

TEST_F(Products, AHybridSplitsTheRows) {
  const ForcedHybrids hybrids(context);
  for (const Plan& plan : hybrids.plans()) {
    for (const PlainMatrix& plain : awkward_matrices()) {
      expect_right<PlusTimes<double>>(
          plain, matrix_of<double>(plain, plan, {.shard_bytes = 4096}),
          size == 1 ? std::vector{csr, csr5, diagonals, sliced} : std::vector{sliced});
    }
  }
  hybrids.expect_both_have_worked();
}

TEST_F(Products, AHybridLeavesAVariantToTheProcessorThatHasIt) {
  if (!built_with_opencl() || size > 2) GTEST_SKIP();
  const PlainMatrix& mesh = awkward_matrices()[1];
  const Plan plan{.device = {DeviceKind::hybrid}, .limits = {.unified_memory = size % 2 == 0}};
  expect_right<PlusTimes<double>>(mesh, matrix_of<double>(mesh, plan),
                                  {bitmask, csr_adaptive, symmetric});
}

TEST_F(Products, ManyShardsOnADeviceWithItsOwnMemory) {
  for (Plan plan : some_plans()) {
    plan.limits = {.simd = false, .unified_memory = false};
    for (const PlainMatrix& plain : {awkward_matrices()[1], awkward_matrices()[2]}) {
      const auto a = matrix_of<double>(plain, plan, {.shard_bytes = 2048});
      expect_right<PlusTimes<double>>(plain, a, product_variants(plan.device.kind));
    }
  }
}

TEST_F(Products, EveryBlockShapeAndNumberOfRounds) {
  for (const char* spec : {"mesh:23x19x7,points=27", "kronecker:scale=11"}) {
    const PlainMatrix plain = plain_matrix(spec);
    const auto a = matrix_of<double>(plain, {.threads = 5, .order = Order::natural});
    for (int shape = 0; shape < 8; ++shape) {
      const Tuning tuning{.block = BlockShape{shape / 2 + 1, shape % 2 + 3},
                          .near_diagonals = shape % 5};
      if (size <= 2 || shape == 5)
        expect_right<PlusTimes<double>>(plain, a, {bitmask, symmetric}, tuning, false);
    }
    expect_right<PlusTimes<double>>(plain, a, {csb, symmetric}, {.figures = {.cache = 4096}});
  }
}

TEST_F(Products, OtherWorkGroupsAndTheOrderRcm) {
  const PlainMatrix& plain = awkward_matrices()[2];
  for (Plan plan : some_plans()) {
    plan.order = Order::rcm;
    expect_right<PlusTimes<double>>(plain, matrix_of<double>(plain, plan), {csr5},
                                    {.group_size = 32}, false);
  }
}

TEST_F(Products, ADeviceTakesAVastVectorInRanges) {
  if (size > 1) GTEST_SKIP();
  const Entries entries =
      generate(context, *Generator::from_spec("random:rows=90,columns=3000000,density=2e-4"));
  const Matrix<double> a(entries, some_plans().back());
  const Vector<double> x(a.column_distribution(), 3);
  Vector<double> y(a.row_distribution(), 1);
  Product(a, sliced).multiply(x, y);
  EXPECT_EQ(check_product<PlusTimes<double>>(entries, x, y), std::nullopt);
}

TEST_F(Products, InfinityAndNanSpreadAlongEntriesAlone) {
  PlainMatrix plain = plain_matrix("mesh:37x29,points=9");
  for (PlainMatrix::Cell& cell : plain.cells) cell.value = 1;
  const auto touches = [](Index row, Index column) {
    return std::abs(row % 37 - column % 37) <= 1 && std::abs(row / 37 - column / 37) <= 1;
  };
  for (const Plan& plan : some_plans()) {
    const auto a = matrix_of<double>(plain, plan);
    Vector<double> x(a.column_distribution(), 1);
    fill(x, {{0, infinity}, {36, infinity}, {500, std::nan("")}});
    for (const ProductVariant variant : product_variants(plan.device.kind)) {
      for (const bool transposed : {false, true}) {
        Vector<double> y(a.row_distribution());
        Product(a, variant).multiply(x, y, {.transposed = transposed});
        const std::vector<Index> rows = y.indices();
        const Buffer<double> values = y.values();
        for (std::size_t i = 0; i < rows.size(); ++i) {
          EXPECT_EQ(std::isinf(values[i]), touches(rows[i], 0) || touches(rows[i], 36))
              << to_string(variant) << rows[i];
          EXPECT_EQ(std::isnan(values[i]), touches(rows[i], 500)) << to_string(variant) << rows[i];
        }
      }
    }
  }
}

TEST_F(Products, ScalingMasksAndAResultInPlace) {
  const PlainMatrix& plain = awkward_matrices()[2];
  const PlainVector<double> factors = plain_vector<double>(plain.rows);
  const PlainVector<double> plain_y = plain_product<PlusTimes<double>>(plain, factors, false, true);
  for (const Plan& plan : all_plans()) {
    const auto a = matrix_of<double>(plain, plan);
    Product product(a);
    Vector<double> x(a.column_distribution());
    fill(x, factors);
    Vector<bool> positive(a.row_distribution());
    apply(positive, x, SKERRY_EXPRESSION(a > 0));

    for (const bool complement : {false, true}) {
      Vector<double> y(a.row_distribution(), 5);
      product.multiply(x, y, {.alpha = 2, .beta = -3, .mask = &positive, .complement = complement});
      PlainVector<double> right = plain_y;
      for (auto& [row, value] : right)
        value = (factors.at(row) > 0) != complement ? 2 * value - 15 : 5;
      EXPECT_EQ(difference(y, right), "") << describe(plan);
    }
    Vector<double> y(a.row_distribution(), std::nan(""));
    product.multiply(x, y, {.alpha = 1, .beta = 0});
    EXPECT_EQ(difference(y, plain_y), "");
    product.multiply(x, x);
    EXPECT_EQ(difference(x, plain_y), "");
  }
}

TEST_F(Products, NewValuesKeepThePreparedStructure) {
  PlainMatrix plain = awkward_matrices()[1];
  for (const Plan& plan : some_plans()) {
    const Entries entries = deal(context, plain);
    Matrix<double> a(entries, plan, {.shard_bytes = 1 << 15});
    const ValueMap map(a, entries);
    std::vector<Product<PlusTimes<double>>> products;
    for (const ProductVariant variant : product_variants(plan.device.kind))
      products.emplace_back(a, variant);

    for (PlainMatrix::Cell& cell : plain.cells) cell.value = (cell.value + 5) % 4;
    a.replace_values(map, std::get<Buffer<double>>(deal(context, plain).values));
    Vector<double> x(a.column_distribution());
    Vector<double> y(a.row_distribution());
    fill(x, plain_vector<double>(plain.columns));
    const auto right =
        plain_product<PlusTimes<double>>(plain, plain_vector<double>(plain.columns), false, true);
    for (auto& product : products) {
      product.multiply(x, y);
      EXPECT_EQ(difference(y, right), "") << product.plan().variant;
    }
    EXPECT_THAT([&] { a.replace_values(map, std::vector<double>(entries.tuples.size() + 1)); },
                fails_with(Fault::bad_input, "values for"));
    EXPECT_THAT(
        [&] {
          ValueMap(a, deal(context, PlainMatrix{"", plain.rows, plain.columns, {{0, 700, 1}}}));
        },
        fails_with(Fault::bad_input, "has no entry"));
  }
}

TEST_F(Products, NewValuesAreMirroredAndAddedUp) {
  Entries entries = deal(context, PlainMatrix{"", 3, 3, {{1, 0, 1}, {2, 1, 1}, {1, 0, 1}}});
  entries.symmetry = Symmetry::skew;
  Matrix<double> a(entries, {});
  a.replace_values(ValueMap(a, entries), std::vector<double>(entries.tuples.size(), 4));
  EXPECT_EQ(difference(multiply(a, Vector<double>(a.column_distribution(), 1)),
                       {{0, -8}, {1, 4}, {2, 4}}),
            "");
}

TEST_F(Products, ARepeatedProductAllocatesNothingAndSendsOnlyWhatIsTouched) {
  const PlainMatrix plain = plain_matrix("mesh:10x400");
  for (Plan plan : some_plans()) {
    plan.grid = GridShape{size, 1};
    const auto a = matrix_of<double>(plain, plan);
    const Vector<double> x(a.column_distribution(), 1);
    Vector<double> y(a.row_distribution());
    Product product(a, diagonals);
    product.multiply(x, y, {.beta = 1});
    a.grid().wait();

    const std::uint64_t sent = context.world().traffic().bytes;
    const std::size_t allocated = allocations();
    product.multiply(x, y, {.beta = 1});
    if (plan.device.kind == DeviceKind::cpu) {
      EXPECT_EQ(allocations(), allocated);
    }
    const int neighbors = (rank > 0 ? 1 : 0) + (rank + 1 < size ? 1 : 0);
    EXPECT_EQ(context.world().traffic().bytes - sent, neighbors * 10 * 8);
    EXPECT_EQ(a.grid().device().bytes_copied() == 0, a.grid().device_info().unified_memory);
  }
}

TEST_F(Products, MismatchesAreNamed) {
  const auto a = matrix_of<double>(awkward_matrices()[0], {.order = Order::degree});
  Product product(a);
  Vector<double> x(a.column_distribution());
  Vector<double> y(a.row_distribution());
  EXPECT_THAT([&] { product.multiply(y, y); },
              fails_with(Fault::bad_input,
                         "x has 150 entries, but needs 70 to fit the columns of a 150 x 70"));
  const auto on = [&](const Plan& plan) {
    return Vector<double>(
        std::make_shared<Distribution>(Grid(context, plan), Partition::even(70, size)));
  };
  EXPECT_THAT([&] { product.multiply(on({}), y); },
              fails_with(Fault::bad_input, "another distribution"));
  EXPECT_THAT(
      [&] {
        product.multiply(on({.grid = GridShape{1, size}, .threads = 1}), y);
      },
      fails_with(
          Fault::bad_input,
          fmt::format(
              "a 1x{0} grid (cpu, 1 thread), but the columns of a 150 x 70 matrix on a {0}x1",
              size)));
  product.multiply(redistribute(on({.grid = GridShape{1, size}}), a.column_distribution()), y);
}

TEST_F(Products, AVariantThatCannotServeSaysWhy) {
  const PlainMatrix lopsided{"", 2, 2, {{0, 1, 4}, {1, 0, 5}}};
  const auto a = matrix_of<double>(lopsided, {});
  EXPECT_THAT([&] { Product(a, symmetric); },
              fails_with(Fault::bad_input, "needs a symmetric matrix"));
  EXPECT_THAT([&] { Product(a, csr_adaptive); }, fails_with(Fault::bad_input, "only on OpenCL"));
  EXPECT_THAT(
      [&] {
        Product(a, bitmask, {.block = BlockShape{5, 4}});
      },
      fails_with(Fault::bad_input, "1 to 4 rows"));
  if (!built_with_opencl()) return;
  const Plan weak{.device = {DeviceKind::opencl}, .limits = {.fp64 = false, .atomics64 = false}};
  EXPECT_THAT([&] { Product(matrix_of<double>(lopsided, weak), csb); },
              fails_with(Fault::bad_input, "only on the CPU"));
  EXPECT_THAT([&] { Product(matrix_of<double>(lopsided, weak), csr); },
              fails_with(Fault::resources, "no double precision"));
  expect_right<PlusTimes<float>>(lopsided, matrix_of<float>(lopsided, weak), {diagonals});
}

TEST_F(Products, AHugeTermThatLosesDoesNotBluntTheCheck) {
  const Entries entries = deal(context, PlainMatrix{"", 1, 2, {{0, 0, 1}, {0, 1, 1}}});
  const Matrix<double> a(entries, {});
  Vector<double> x(a.column_distribution());
  fill(x, {{0, 2}, {1, 1e300}});
  const auto verdict_on = [&](double y) {
    return check_product<MinPlus<double>>(entries, x, Vector<double>(a.row_distribution(), y));
  };
  EXPECT_EQ(verdict_on(3), std::nullopt);
  EXPECT_NE(verdict_on(4), std::nullopt);
}

TEST_F(Products, TheCheckRejectsAWrongEntry) {
  const Entries entries = generate(context, *Generator::from_spec("kronecker:scale=8"));
  const Matrix<double> a(entries, {});
  const Vector<double> x(a.column_distribution(), 0.1);
  Vector<double> y = multiply(a, x);
  EXPECT_EQ(check_product<PlusTimes<double>>(entries, x, y), std::nullopt);
  EXPECT_NE(check_product<MinPlus<double>>(entries, x, y), std::nullopt);
  apply(y, y, SKERRY_EXPRESSION(a * s), 1 + 1e-11);
  EXPECT_THAT(check_product<PlusTimes<double>>(entries, x, y).value_or(""),
              testing::HasSubstr("should have"));
}

}  // namespace
}  // namespace skerry::test
