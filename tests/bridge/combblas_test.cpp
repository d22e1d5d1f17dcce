// CombBLAS's own kernels are the oracle.

// Before the macros of CombBLAS.
#include <gmock/gmock.h>

#include "skerry/combblas.hpp"

// After the bridge.
#include "skerry/skerry.hpp"
#include "support/errors.hpp"
#include "support/graphs.hpp"

namespace skerry::test {
namespace {

template <class I, class N>
using TheirMatrixOf = combblas::SpParMat<I, N, combblas::SpDCCols<I, N>>;
using TheirMatrix = TheirMatrixOf<Index, double>;
using TheirVector = combblas::FullyDistVec<Index, double>;
using TheirSparseVector = combblas::FullyDistSpVec<Index, double>;
using TheirArithmetic = combblas::PlusTimesSRing<double, double>;

class Bridge : public testing::Test {
 protected:
  // Built by CombBLAS alone. Whole values make every sum exact.
  TheirMatrix their_matrix(Index rows, Index columns, Index entries) const {
    const auto drawn = [&]<class T>(Index salt, Index below, T least) {
      combblas::FullyDistVec<Index, T> numbers(grid, entries, T{});
      numbers.ApplyInd([=](T, Index i) {
        return least +
               static_cast<T>(detail::mix(detail::to_size(3 * i + salt)) % detail::to_size(below));
      });
      return numbers;
    };
    return {rows, columns, drawn(0, rows, Index{}), drawn(1, columns, Index{}), drawn(2, 9, 1.0),
            true};
  }

  TheirVector their_vector(Index size) const {
    TheirVector x(grid, size, 0);
    x.ApplyInd([](double, Index i) { return static_cast<double>(i % 7 - 3); });
    return x;
  }

  std::vector<Plan> plans() const {
    std::vector<Plan> all;
    for (const GridShape shape : all_grids(context.world().size())) {
      for (const Order order : {Order::natural, Order::degree})
        all.push_back({.grid = shape, .order = order});
    }
    return all;
  }

  // CombBLAS's comparisons allow for rounding.
  static std::vector<std::tuple<Index, Index, double>> block_of(TheirMatrix a) {
    combblas::SpTuples<Index, double> tuples(a.seq());
    std::vector<std::tuple<Index, Index, double>> all(tuples.tuples,
                                                      tuples.tuples + tuples.getnnz());
    std::ranges::sort(all);
    all.emplace_back(a.getlocalrows(), a.getlocalcols(), 0);
    return all;
  }
  template <class N>
  static std::vector<N> piece_of(const combblas::FullyDistVec<Index, N>& x) {
    return {x.GetLocArr(), x.GetLocArr() + x.LocArrSize()};
  }

  Context context{MPI_COMM_WORLD, {.threads = 2}};
  std::shared_ptr<combblas::CommGrid> grid =
      std::make_shared<combblas::CommGrid>(MPI_COMM_WORLD, 0, 0);
};

TEST_F(Bridge, AMatrixComesBackAsItWas) {
  for (const auto& [rows, columns, entries] :
       {std::array<Index, 3>{103, 58, 700}, {2, 40, 9}, {5, 5, 0}}) {
    const TheirMatrix theirs = their_matrix(rows, columns, entries);
    for (const Plan& plan : plans()) {
      const Matrix<double> a(from_combblas(theirs, context), plan);
      EXPECT_EQ(a.entries(), theirs.getnnz());
      EXPECT_EQ(block_of(to_combblas<TheirMatrix>(a, grid)), block_of(theirs));
    }
  }
}

TEST_F(Bridge, ProductsWithVectorsAgree) {
  const TheirMatrix theirs = their_matrix(103, 58, 700);
  const TheirVector x = their_vector(58);
  const TheirSparseVector sparse_x = x.Find([](double value) { return value > 1; });
  const TheirVector right = combblas::SpMV<TheirArithmetic>(theirs, x);
  TheirSparseVector sparse_right(grid, Index{103});
  combblas::SpMV<TheirArithmetic>(theirs, sparse_x, sparse_right, false);
  for (const Plan& plan : plans()) {
    const Matrix<double> a(from_combblas(theirs), plan);
    const Vector<double> y = multiply(a, from_combblas(x, a.column_distribution()));
    EXPECT_EQ(piece_of(to_combblas<TheirVector>(y, grid)), piece_of(right));

    SparseVector<double> sparse_y(a.row_distribution());
    SparseProduct(a).multiply(from_combblas(sparse_x, a.column_distribution()), sparse_y);
    auto found = to_combblas<TheirSparseVector>(sparse_y, grid);
    EXPECT_EQ(found.GetLocalInd(), sparse_right.GetLocalInd());
    EXPECT_EQ(found.GetLocalNum(), sparse_right.GetLocalNum());
  }
}

TEST_F(Bridge, ProductsOfMatricesAgree) {
  TheirMatrix left = their_matrix(47, 61, 300);
  TheirMatrix factor = their_matrix(61, 35, 250);
  const auto right = block_of(
      combblas::Mult_AnXBn_Synch<TheirArithmetic, double, combblas::SpDCCols<Index, double>>(
          left, factor));
  for (const Plan& plan : plans()) {
    const Matrix<double> a(from_combblas(left, context), plan);
    const Matrix<double> b(from_combblas(factor, context), plan);
    EXPECT_EQ(block_of(to_combblas<TheirMatrix>(multiply(a, b), grid)), right);
  }
}

TEST_F(Bridge, SearchesAgree) {
  using Levels = combblas::FullyDistVec<Index, Index>;
  const TheirMatrix edges = their_matrix(200, 200, 700);
  const Index source = draw_sources(from_combblas(edges, context), 1).front();
  TheirMatrixOf<Index, bool> steps = edges;
  steps.Transpose();
  Levels right(grid, 200, unreached);
  combblas::FullyDistSpVec<Index, Index> frontier(grid, Index{200});
  frontier.SetElement(source, source);
  Index depth = 0;
  for (; frontier.getnnz() > 0; ++depth) {
    frontier = depth;
    right.Set(frontier);
    combblas::SpMV<combblas::SelectMaxSRing<bool, Index>>(steps, frontier, frontier, false);
    frontier = combblas::EWiseMult(frontier, right, true, unreached);
  }
  EXPECT_GT(depth, 4);
  for (const Plan& plan : plans()) {
    Bfs search(Graph(from_combblas(edges, context), plan));
    search.run(source);
    EXPECT_EQ(piece_of(to_combblas<Levels>(context, search.tree().levels, grid)), piece_of(right));
  }
}

TEST_F(Bridge, NarrowTypesConvertUnlessSomethingDoesNotFit) {
  using Narrow = TheirMatrixOf<int, int>;
  using NarrowVector = combblas::FullyDistVec<int, int>;
  const TheirMatrix theirs = their_matrix(30, 30, 99);
  const Matrix<std::int64_t> a(from_combblas(theirs, context), {});
  const Matrix<double> back(from_combblas(to_combblas<Narrow>(a, grid), context), {});
  EXPECT_EQ(block_of(to_combblas<TheirMatrix>(back, grid)), block_of(theirs));

  Vector<std::int64_t> x = from_combblas(NarrowVector(grid, 30, 7), a.column_distribution());
  EXPECT_EQ(reduce<PlusTimes<std::int64_t>>(x), 210);
  x.set(29, Index{1} << 31);
  EXPECT_THAT([&] { to_combblas<NarrowVector>(x, grid); },
              fails_with(Fault::bad_input, "does not fit"));
  EXPECT_THAT([&] { to_combblas<NarrowVector>(Vector<double>(x.distribution(), 2.5), grid); },
              fails_with(Fault::bad_input, "does not fit"));
  EXPECT_THAT([&] { from_combblas(their_vector(31), a.column_distribution()); },
              fails_with(Fault::bad_input, "31 entries does not fit a distribution of 30"));
  if (context.world().size() == 1) return;
  EXPECT_THAT([&] { from_combblas(theirs, MPI_COMM_SELF); },
              fails_with(Fault::bad_input, "same ranks"));
}

}  // namespace
}  // namespace skerry::test
