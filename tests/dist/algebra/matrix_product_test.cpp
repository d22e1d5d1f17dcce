#include "skerry/matrix_product.hpp"

#include "skerry/transpose.hpp"
#include "support/algebra_test.hpp"
#include "support/files.hpp"
#include "support/hybrid.hpp"

namespace skerry::test {
namespace {

template <class T>
using Cells = std::map<std::pair<Index, Index>, T>;

PlainMatrix flipped(PlainMatrix plain) {
  std::swap(plain.rows, plain.columns);
  for (PlainMatrix::Cell& cell : plain.cells) std::swap(cell.row, cell.column);
  return plain;
}

template <class S, class T = typename S::Value>
Cells<T> plain_product(const PlainMatrix& a, const PlainMatrix& b) {
  std::multimap<Index, PlainMatrix::Cell> rows;
  for (const PlainMatrix::Cell& cell : b.cells) rows.emplace(cell.row, cell);
  Cells<T> c;
  for (const auto& [row, inner, value] : a.cells) {
    for (auto [next, end] = rows.equal_range(inner); next != end; ++next) {
      T& sum = c.try_emplace({row, next->second.column}, S::zero()).first->second;
      sum = S::add(sum, S::multiply(value_from<T>(value), value_from<T>(next->second.value)));
    }
  }
  return c;
}

// Says how this rank's entries differ from its share of the right ones, if they do.
template <class T>
std::string matrix_difference(const Matrix<T>& matrix, const Cells<T>& right) {
  using Stored = std::conditional_t<std::is_integral_v<T>, std::int64_t,
                                    std::conditional_t<std::is_same_v<T, Complex>, T, double>>;
  const Entries found = matrix.local_entries();
  if (matrix.entries() != std::ssize(right))
    return fmt::format("{} entries, not {}", matrix.entries(), right.size());
  for (std::size_t i = 0; i < found.tuples.size(); ++i) {
    const auto wanted = right.find({found.tuples[i].row(), found.tuples[i].column()});
    if (wanted == right.end() ||
        Stored(wanted->second) != std::get<Buffer<Stored>>(found.values)[i])
      return fmt::format("wrong at ({}, {})", found.tuples[i].row(), found.tuples[i].column());
  }
  const detail::Pattern& pattern = matrix.block().pattern;
  for (LocalIndex slot = 0; slot < pattern.stored.size(); ++slot) {
    const auto out_of_order = [&](LocalIndex a, LocalIndex b) {
      return pattern.columns.cyclic_index(a) >= pattern.columns.cyclic_index(b);
    };
    const auto row = pattern.row_at(slot);
    if (std::ranges::adjacent_find(row, out_of_order) != row.end()) return "a row is out of order";
  }
  return "";
}

constexpr std::array all_spgemm_variants{SpgemmVariant::two_pass, SpgemmVariant::progressive,
                                         SpgemmVariant::layered};

class MatrixProducts : public AlgebraTest {
 protected:
  template <class S, class T = typename S::Value>
  void expect_right(const PlainMatrix& a, const PlainMatrix& b, const std::vector<Plan>& plans,
                    MatrixOptions options = {}) const {
    const Cells<T> right = plain_product<S>(a, b);
    for (const Plan& plan : plans) {
      const Matrix<T> left = matrix_of<T>(a, plan, options);
      const Matrix<T> factor = matrix_of<T>(b, plan, options);
      for (const SpgemmVariant variant : all_spgemm_variants) {
        EXPECT_EQ(
            matrix_difference(MatrixProduct<S>(left, factor, {.variant = variant}).result(), right),
            "")
            << a.name << ", " << describe(plan) << ", " << to_string(variant);
      }
    }
  }

  PlainMatrix tall = awkward_matrices()[0];
  PlainMatrix wide = flipped(tall);
  PlainMatrix skewed = plain_matrix("kronecker:scale=7,edgefactor=4");
};

TEST_F(MatrixProducts, EachVariantOnEveryGridAndDevice) {
  expect_right<PlusTimes<double>>(tall, wide, all_plans());
  expect_right<PlusTimes<double>>(skewed, skewed, all_plans());
  const PlainMatrix mesh = plain_matrix("mesh:9x5,points=9,dof=3");
  expect_right<PlusTimes<double>>(mesh, mesh, some_plans());
  expect_right<PlusTimes<double>>({"5 x 0", 5, 0, {}}, {"0 x 4", 0, 4, {}}, some_plans());
  expect_right<PlusTimes<double>>({"0 x 70", 0, 70, {}}, wide, some_plans());
}

// Row r of A names 1, 2, 4, ... rows of B, which are spread over the width.
TEST_F(MatrixProducts, RowsOfEveryLengthInNarrowAndWideWindows) {
  PlainMatrix a{"ladder", 11, 1024, {}};
  for (Index row = 0; row < a.rows; ++row) {
    for (Index k = 0; k < Index{1} << row; ++k)
      a.cells.push_back({row, k, static_cast<int>(k % 3)});
  }
  for (const Index width : {3001, 200'003, 30'000'001}) {
    if (size > 2 && width != 200'003) continue;
    PlainMatrix b{"spread", 1024, width, {}};
    for (Index k = 0; k < 7 * b.rows; ++k)
      b.cells.push_back({k / 7, (k - k / 7) * 1'234'577 % width, static_cast<int>(k % 5) - 1});
    expect_right<PlusTimes<double>>(a, b, some_plans());
  }
}

TEST_F(MatrixProducts, OtherSemiringsAndTypes) {
  const std::vector<Plan> plans = size <= 2 ? some_plans() : std::vector{some_plans().front()};
  expect_right<LargestGap>(skewed, skewed, plans);
  expect_right<OrAnd>(tall, wide, plans);
  expect_right<PlusTimes<Complex>>(wide, tall, plans);
  expect_right<MinPlus<std::int64_t>>(tall, wide, {Plan()});
  expect_right<MinSecond<double>>(wide, tall, {Plan()});
}

TEST_F(MatrixProducts, SmallShardsAndASmallDeviceOfItsOwnMemory) {
  for (Plan plan : some_plans()) {
    plan.tuning.growth = Growth::by_copy;
    expect_right<PlusTimes<double>>(skewed, skewed, {plan}, {.shard_bytes = 2048});
    plan.limits = {.memory = 160 << 10, .unified_memory = false};
    expect_right<PlusTimes<double>>(skewed, skewed, {plan});
  }
}

TEST_F(MatrixProducts, AHybridSplitsTheRows) {
  const ForcedHybrids hybrids(context);
  expect_right<PlusTimes<double>>(skewed, skewed, hybrids.plans(), {.shard_bytes = 4096});
  expect_right<PlusTimes<double>>(tall, wide, hybrids.plans());
  hybrids.expect_both_have_worked();
}

TEST_F(MatrixProducts, AShortMaskIsLookedUpInTheRowOfAHub) {
  PlainMatrix wheel{"wheel", 300, 300, {}};
  for (Index i = 1; i < wheel.rows; ++i) {
    const int value = static_cast<int>(i % 7) + 1;
    wheel.cells.push_back({i, 0, value});
    if (i % 11 != 0) wheel.cells.push_back({0, i, -value});
    if (i % 3 != 0) wheel.cells.push_back({i, i % 299 + 1, 2});
  }
  Cells<double> all = plain_product<PlusTimes<double>>(wheel, wheel);
  Cells<double> within;
  for (const PlainMatrix::Cell& cell : wheel.cells)
    within.insert(all.extract({cell.row, cell.column}));
  for (const Plan& plan : some_plans()) {
    const Matrix<double> a = matrix_of<double>(wheel, plan);
    for (const SpgemmVariant variant : all_spgemm_variants)
      EXPECT_EQ(matrix_difference(multiply(a, a, {a, false, variant}), within), "")
          << describe(plan);
  }
}

TEST_F(MatrixProducts, AMaskKeepsItsEntriesOrAllOthers) {
  const PlainMatrix mask = plain_matrix("random:rows=128,columns=128,density=0.2");
  Cells<double> within;
  Cells<double> outside = plain_product<PlusTimes<double>>(skewed, skewed);
  for (const PlainMatrix::Cell& cell : mask.cells)
    within.insert(outside.extract({cell.row, cell.column}));
  std::size_t turn = 0;
  for (const Plan& plan : all_plans()) {
    const Matrix<double> a = matrix_of<double>(skewed, plan);
    const Matrix<bool> flags = matrix_of<bool>(mask, plan, {.shard_bytes = 4096});
    for (const bool complement : {false, true}) {
      const MatrixProductOptions options{flags, complement, all_spgemm_variants[turn++ % 3]};
      const Matrix<double> c = multiply(a, a, options);
      EXPECT_EQ(matrix_difference(c, complement ? outside : within), "") << describe(plan);
    }
  }
}

TEST_F(MatrixProducts, NewValuesRefillTheSameResultsThroughAChain) {
  std::vector<Plan> plans = some_plans();
  if (const ForcedHybrids hybrids(context); !hybrids.plans().empty())
    plans.push_back(hybrids.plans().back());
  for (const GridShape grid : all_grids(size))
    plans.push_back({.grid = grid, .variant = "layered"});
  for (const Plan& plan : plans) {
    PlainMatrix plain = skewed;
    const Entries entries = deal(context, plain);
    Matrix<double> a(entries, plan);
    MatrixProduct square(a, a);
    MatrixProduct masked(a, square.result(), {.mask = a});
    const Matrix<double> first = masked.result();

    for (PlainMatrix::Cell& cell : plain.cells) cell.value = 3 - cell.value;
    a.replace_values(ValueMap(a, entries), std::get<Buffer<double>>(deal(context, plain).values));
    EXPECT_EQ(matrix_difference(square.result(), plain_product<PlusTimes<double>>(plain, plain)),
              "");
    EXPECT_EQ(masked.result().data(), first.data());
    EXPECT_EQ(check_product<PlusTimes<double>>(a, square.result(), first, {.mask = a}),
              std::nullopt);
  }
}

TEST_F(MatrixProducts, AChainIsCurrentWhetherOrNotItsInnerStepsAreRunAgain) {
  for (const Plan& plan : some_plans()) {
    const Entries entries = deal(context, plain_matrix("random:rows=20,columns=9,density=0.3"));
    const Matrix<double> a = matrix_of<double>(plain_matrix("mesh:5x4"), plan);
    Matrix<double> p(entries, plan);
    Transposition r(p);
    MatrixProduct ap(a, p);
    MatrixProduct rap(r.result(), ap.result());
    const Matrix<double> coarse = rap.result();
    Product sums(coarse);
    const Vector<double> ones(coarse.column_distribution(), 1);
    Vector<double> y(coarse.row_distribution());
    for (const double value : {2, 3, 5}) {
      p.replace_values(ValueMap(p, entries), std::vector(entries.tuples.size(), value));
      if (value > 2) {
        r.run();
        ap.run();
        ap.run();
      }
      value > 3 ? rap.run() : static_cast<void>(rap.result());
      const Matrix<double> fresh = multiply(a, p);
      EXPECT_EQ(check_product<PlusTimes<double>>(transpose(p), fresh, coarse), std::nullopt)
          << describe(plan) << ", " << value;
      sums.multiply(ones, y);
      EXPECT_EQ(check_product<PlusTimes<double>>(coarse.local_entries(), ones, y), std::nullopt);
    }
  }
}

TEST_F(MatrixProducts, TheCheckRejectsAWrongProduct) {
  const Matrix<double> a = matrix_of<double>(skewed, some_plans().front());
  const auto verdict = [&](const PlainMatrix& factor, const MatrixProductOptions& options = {}) {
    const Matrix<double> c = multiply(a, matrix_of<double>(factor, some_plans().front()));
    return check_product<PlusTimes<double>>(a, a, c, options).value_or("right");
  };
  EXPECT_EQ(verdict(skewed), "right");
  EXPECT_THAT(verdict(skewed, {.mask = a}), testing::HasSubstr("should have none"));
  PlainMatrix other = skewed;
  for (std::size_t i = 0; i < 9; ++i) ++other.cells[i].value;
  EXPECT_THAT(verdict(other), testing::HasSubstr("should have"));
  other.cells.resize(9);
  EXPECT_THAT(verdict(other), testing::HasSubstr("no entry"));
}

TEST_F(MatrixProducts, AChainTakesTheCheaperOrder) {
  const Plan plan = some_plans().front();
  const PlainMatrix column = plain_matrix("random:rows=150,columns=1,density=0.5");
  const std::vector factors{matrix_of<double>(tall, plan), matrix_of<double>(wide, plan),
                            matrix_of<double>(column, plan)};
  EXPECT_EQ(to_string(chain_order(factors)), "(A1 (A2 A3))");
  EXPECT_EQ(check_product<PlusTimes<double>>(multiply(factors[0], factors[1]), factors[2],
                                             multiply<PlusTimes<double>>(factors)),
            std::nullopt);
}

TEST_F(MatrixProducts, TheEstimateIsClose) {
  for (const char* spec : {"mesh:24x24x24", "kronecker:scale=10,edgefactor=4"}) {
    const Matrix<double> a(read_entries(context, spec), some_plans().front());
    MatrixProduct product(a, a);
    const auto entries = static_cast<double>(product.result().entries());
    EXPECT_NEAR(product.estimate().entries / entries, 1, 0.4) << spec;
    EXPECT_NEAR(product.estimate().terms / static_cast<double>(product.terms()), 1, 0.5) << spec;
  }
}

TEST_F(MatrixProducts, InOneDimensionOnlyTheNeededRowsTravel) {
  const Matrix<double> a(read_entries(context, "mesh:4x4000"), {.order = Order::natural});
  const Matrix<double> b(read_entries(context, "mesh:4000x4"), {.order = Order::natural});
  const auto bytes_for = [&](const Matrix<double>& matrix) {
    MatrixProduct product(matrix, matrix);
    const std::uint64_t before = context.world().traffic().bytes;
    product.run();
    return context.world().sum(context.world().traffic().bytes - before);
  };
  const std::uint64_t few = std::min(bytes_for(a), bytes_for(b));
  EXPECT_LT(few, static_cast<std::uint64_t>(a.entries()) * 12 / 20);
}

TEST_F(MatrixProducts, WhatDoesNotFitIsNamed) {
  const Matrix<double> a = matrix_of<double>(tall, {});
  EXPECT_THAT(
      [&] { multiply(a, a); },
      fails_with(Fault::bad_input, "a 150 x 70 matrix cannot be multiplied by a 150 x 70 one"));
  EXPECT_THAT([&] { multiply(a, matrix_of<double>(wide, {}), {.mask = a}); },
              fails_with(Fault::bad_input, "a 150 x 70 mask does not fit a 150 x 150 product"));
  EXPECT_THAT([&] { multiply(a, matrix_of<double>(wide, {.threads = 1})); },
              fails_with(Fault::bad_input, "but B on"));

  const Context small(MPI_COMM_WORLD, {.memory = 1 << 30});
  const Matrix<double> hub(deal(small, star(100'000, 7)), {.order = Order::natural});
  MatrixProduct square(hub, hub);
  EXPECT_FALSE(square.fits());
  EXPECT_NEAR(square.estimate().entries, 1e10, 2e9);
  EXPECT_THAT([&] { square.result(); }, fails_with(Fault::resources, "a product of about"));
}

using StreamedProducts = FileTest;

TEST_F(StreamedProducts, TheFileIsThatOfTheWholeResult) {
  const Matrix<std::int64_t> a(deal(context, plain_matrix("kronecker:scale=8,edgefactor=3")), {});
  MatrixProduct product(a, a);
  write_entries(sorted(product.result().local_entries()), path("whole.mtx"));
  const Index terms = product.terms();
  EXPECT_EQ(product.stream(path("streamed.mtx")), product.result().entries());
  EXPECT_EQ(product.terms(), terms);
  EXPECT_TRUE(contents("streamed.mtx") == contents("whole.mtx"));
  EXPECT_THAT([&] { product.stream(path("streamed.tsv")); },
              fails_with(Fault::bad_input, "Matrix Market"));
}

TEST_F(StreamedProducts, AResultStillFollowsNewValues) {
  const Entries entries = deal(context, plain_matrix("mesh:5x4"));
  Matrix<double> a(entries, {});
  MatrixProduct held(a, a);
  MatrixProduct pending(a, a);
  held.result();
  pending.run();
  a.replace_values(ValueMap(a, entries), std::vector<double>(entries.tuples.size(), 3));
  for (auto* product : {&held, &pending}) {
    product->stream(path("streamed.mtx"));
    EXPECT_EQ(check_product<PlusTimes<double>>(a, a, product->result()), std::nullopt);
  }
}

}  // namespace
}  // namespace skerry::test
