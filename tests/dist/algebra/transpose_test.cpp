#include "skerry/transpose.hpp"

#include "support/algebra_test.hpp"

namespace skerry::test {
namespace {

class Transposes : public AlgebraTest {
 protected:
  // The block must be just what assembling the transposed entries gives.
  template <class T>
  void expect_right(const PlainMatrix& plain, const Plan& plan, MatrixOptions options = {}) const {
    const Entries entries = deal(context, plain, std::is_same_v<T, Complex>);
    const Matrix<T> a(entries, plan, options);
    options.transposed = true;
    const Entries right =
        Matrix<T>(entries, a.column_distribution(), a.row_distribution(), options).local_entries();
    for (const TransposeVariant variant :
         {TransposeVariant::scan, TransposeVariant::atomic, TransposeVariant::mirror}) {
      if (variant == TransposeVariant::mirror && plan.device.kind == DeviceKind::cpu) continue;
      SCOPED_TRACE(fmt::format("{}, {}, {}", plain.name, describe(plan), to_string(variant)));
      Transposition<T> transposition(a, variant);
      transposition.run();
      transposition.run();
      const Matrix<T> result = transposition.result();
      const Entries found = result.local_entries();
      EXPECT_EQ(std::pair(result.rows(), result.columns()), std::pair(plain.columns, plain.rows));
      EXPECT_TRUE(std::ranges::equal(found.tuples, right.tuples));
      EXPECT_EQ(bytes_of(found.values), bytes_of(right.values));
    }
  }

  static std::string bytes_of(const Values& values) {
    return std::visit(
        []<class Kind>(const Kind& kind) -> std::string {
          if constexpr (std::is_same_v<Kind, std::monostate>) {
            return "none";
          } else {
            return {reinterpret_cast<const char*>(kind.data()), std::span(kind).size_bytes()};
          }
        },
        values);
  }
};

TEST_F(Transposes, AllVariantsOnEveryGridAndDevice) {
  for (const PlainMatrix& plain : awkward_matrices()) {
    for (const Plan& plan : all_plans()) expect_right<double>(plain, plan);
  }
}

TEST_F(Transposes, OneMissingMirrorImageIsNoticed) {
  PlainMatrix mesh = plain_matrix("mesh:40x40,directed=1");
  for (PlainMatrix::Cell& cell : mesh.cells) cell.value = static_cast<int>(cell.row % 9);
  expect_right<double>(mesh, some_plans().back());
  mesh.cells.push_back({1599, 3, 1});
  expect_right<double>(mesh, some_plans().back());
  EXPECT_THAT([&] { transpose(matrix_of<double>(mesh, {}), TransposeVariant::mirror); },
              fails_with(Fault::bad_input, "is for OpenCL"));
}

TEST_F(Transposes, OtherTypesShardsAndLongColumns) {
  PlainMatrix tall = one_huge_row();
  std::swap(tall.rows, tall.columns);
  for (PlainMatrix::Cell& cell : tall.cells) std::swap(cell.row, cell.column);
  for (Plan plan : some_plans()) {
    expect_right<double>(tall, plan);
    expect_right<double>(awkward_matrices()[0], plan, {.values = false});
    plan.limits.unified_memory = false;
    expect_right<double>(awkward_matrices()[2], plan, {.shard_bytes = 1024});
    if (size <= 2) expect_right<Complex>(awkward_matrices()[0], plan);
  }
  expect_right<bool>(awkward_matrices()[0], {});
  expect_right<float>(plain_matrix("mesh:90x90,points=9,directed=1"), {.order = Order::natural});
}

TEST_F(Transposes, TheResultMultipliesAndTheCheckRejectsAnother) {
  const PlainMatrix& plain = awkward_matrices()[0];
  const Entries entries = deal(context, plain);
  const Matrix<double> a(entries, some_plans().front());
  const Matrix<double> result = transpose(a);
  Vector<double> x(a.row_distribution());
  fill(x, plain_vector<double>(plain.rows));
  EXPECT_EQ(
      difference(multiply(result, x), plain_product<PlusTimes<double>>(
                                          plain, plain_vector<double>(plain.rows), true, true)),
      "");

  EXPECT_EQ(check_transpose(entries, result), std::nullopt);
  EXPECT_NE(check_transpose(entries, a), std::nullopt);
  PlainMatrix other = plain;
  ++other.cells[17].value;
  EXPECT_NE(check_transpose(deal(context, other), result), std::nullopt);
  other.cells.erase(other.cells.begin() + 17);
  EXPECT_NE(check_transpose(deal(context, other), result), std::nullopt);
}

}  // namespace
}  // namespace skerry::test
