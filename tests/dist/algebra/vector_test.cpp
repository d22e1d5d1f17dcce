#include <cmath>

#include "skerry/elementwise.hpp"
#include "support/algebra_test.hpp"

namespace skerry::test {
namespace {

static_assert(std::is_nothrow_move_constructible_v<Vector<double>> &&
              std::is_nothrow_move_assignable_v<SparseVector<double>>);
static_assert(!std::is_copy_constructible_v<Vector<double>> &&
              !std::is_assignable_v<AnyVector<double>&, SparseVector<double>>);

class Vectors : public AlgebraTest {
 protected:
  std::shared_ptr<const Distribution> by_degree(Plan plan) const {
    plan.order = Order::degree;
    return matrix_of<double>(awkward_matrices()[3], plan).column_distribution();
  }
};

TEST_F(Vectors, ElementwiseOperationsOnDenseAndSparse) {
  for (const Plan& plan : some_plans()) {
    const auto lie = by_degree(plan);
    const PlainVector<double> all = plain_vector<double>(lie->size());
    const PlainVector<double> some = plain_vector<double>(lie->size(), 97);
    Vector<double> x(lie);
    Vector<double> y(lie, 2);
    SparseVector<double> few(lie);
    SparseVector<double> out(lie);
    fill(x, all);
    fill(few, some);
    const auto scaled = SKERRY_EXPRESSION(a + s * b);
    const auto less = SKERRY_EXPRESSION(a < b);

    double sum = 0;
    double squares = 0;
    for (const auto& [index, value] : all) sum += value;
    for (const auto& [index, value] : some) squares += value * value;
    EXPECT_EQ(dot(x, y), 2 * sum);
    EXPECT_EQ(dot(few, x), squares);
    EXPECT_EQ(reduce<MinPlus<double>>(x), -3);
    EXPECT_EQ(reduce<MinPlus<double>>(out), highest<double>);

    PlainVector<double> right = some;
    for (auto& [index, value] : right) value += 6;
    combine(out, few, y, scaled, 3);
    EXPECT_EQ(difference(out, right), "");
    right = some;
    std::erase_if(right, [](const auto& entry) { return entry.second >= 2; });
    select(out, few, y, less);
    EXPECT_EQ(difference(out, right), "");
    right = all;
    std::erase_if(right, [](const auto& entry) { return entry.second >= 2; });
    select(out, x, y, less);
    EXPECT_EQ(difference(out, right), "");

    accumulate<MinPlus<double>>(y, few);
    combine(y, y, x, scaled, -1);
    add_scaled(y, 1, x, 2);
    right = all;
    for (auto& [index, value] : right)
      value = 2 * ((some.contains(index) ? std::min(value, 2.0) : 2) - value) + value;
    EXPECT_EQ(difference(y, right), "");
    assign(y, few);
    for (const auto& [index, value] : some) right[index] = value;
    EXPECT_EQ(difference(y, right), "");
  }
}

TEST_F(Vectors, AllRanksSetAndReadOneEntry) {
  for (const Plan& plan : some_plans()) {
    Vector<double> x(by_degree(plan), 1);
    x.set(x.size() - 2, 7);
    EXPECT_EQ(x.at(x.size() - 2), 7);
    EXPECT_EQ(x.at(0), 1);
    EXPECT_EQ(top(context, by_vertex(x), 1).front().vertex, x.size() - 2);
    EXPECT_THAT([&] { x.at(-1); }, fails_with(Fault::bad_input, "-1 lies outside"));
  }
}

TEST_F(Vectors, ComplexDotConjugatesAndNanWinsAMinimum) {
  for (const Plan& plan : some_plans()) {
    const auto lie = Distribution::of_pieces(Grid(context, plan), 3);
    const Vector<Complex> z(lie, {1, 2});
    EXPECT_EQ(dot(z, z), Complex(15.0 * size, 0));
    Vector<double> x(lie, 1);
    fill(x, {{1, std::nan("")}});
    EXPECT_TRUE(std::isnan(reduce<MinPlus<double>>(x)));
  }
}

TEST_F(Vectors, AViewIsTheCallersMemory) {
  for (const Plan& plan : some_plans()) {
    const auto lie = Distribution::of_pieces(Grid(context, plan), static_cast<std::size_t>(rank));
    std::vector<double> mine(lie->piece_size(), 1);
    auto x = Vector<double>::view(lie, mine);
    std::fill(mine.begin(), mine.end(), 3);
    add_scaled(x, 2, Vector<double>(lie, 1), 10);
    EXPECT_THAT(mine, testing::Each(32));
    EXPECT_EQ(x.size(), size * (size - 1) / 2);
    mine.push_back(0);
    EXPECT_THAT([&] { Vector<double>::view(lie, mine); },
                fails_with(Fault::bad_input, "gives 1 values for its 0 entries"));
    EXPECT_THAT([&] { Vector<double>::view(by_degree(plan), mine); },
                fails_with(Fault::bad_input, "natural order"));
  }
}

TEST_F(Vectors, RedistributionKeepsTheEntriesAndRepeatsAddUp) {
  const auto from = by_degree({});
  const auto to = std::make_shared<const Distribution>(Grid(context, some_plans().back()),
                                                       Partition::even(from->size(), size));
  SparseVector<std::int64_t> x(from);
  x.set(std::vector<Index>{70000, 5}, std::vector<std::int64_t>{1, 2});
  const PlainVector<std::int64_t> right{{5, 2 * size}, {70000, size}};
  EXPECT_EQ(x.entries(), 2);
  EXPECT_EQ(difference(redistribute(x, to), right), "");
  EXPECT_THAT(
      [&] { x.set(std::vector<Index>{rank == 0 ? 70001 : 0}, std::vector<std::int64_t>{1}); },
      fails_with(Fault::bad_input, "70001 lies outside"));
  EXPECT_THAT([&] { redistribute(x, Distribution::of_pieces(to->grid(), 1)); },
              fails_with(Fault::bad_input, "a vector of 70001"));
  EXPECT_THAT([&] { dot(x, Vector<std::int64_t>(to)); },
              fails_with(Fault::bad_input, "redistribute"));
}

TEST_F(Vectors, ValuesThatATypeCannotHoldAreRefused) {
  Entries entries = deal(context, PlainMatrix{"", 1, 1, {{0, 0, 1}}});
  for (double& value : std::get<Buffer<double>>(entries.values)) value = 1e300;
  EXPECT_THAT([&] { Matrix<float>(entries, {}); },
              fails_with(Fault::bad_input, "too large for single"));
  EXPECT_THAT([&] { Matrix<std::int64_t>(entries, {}); },
              fails_with(Fault::bad_input, "no 64-bit integer"));
  EXPECT_THAT([&] { Matrix<double>(deal(context, awkward_matrices()[0], true), {}); },
              fails_with(Fault::bad_input, "complex"));
}

TEST_F(Vectors, RcmRestoresTheBandOfAScrambledMesh) {
  PlainMatrix plain = plain_matrix("mesh:10x50");
  for (PlainMatrix::Cell& cell : plain.cells)
    cell = {cell.row * 211 % 500, cell.column * 211 % 500, 1};
  const Matrix<double> a(deal(MPI_COMM_SELF, plain), {.order = Order::rcm});
  const auto place = [&](Index index) {
    return Index{a.row_distribution()->place_of(static_cast<LocalIndex>(index))};
  };
  for (const PlainMatrix::Cell& cell : plain.cells)
    EXPECT_LE(std::abs(place(cell.row) - place(cell.column)), 11);
}

}  // namespace
}  // namespace skerry::test
