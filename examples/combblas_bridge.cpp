// A CombBLAS program that hands one hot kernel to Skerry: the square of a matrix.
//
//     mpirun -np 4 build/bin/combblas_bridge     # CombBLAS needs a square number of ranks.

#include <CombBLAS/CombBLAS.h>

#include <cstdio>
#include <skerry/combblas.hpp>
#include <skerry/skerry.hpp>

namespace {

using Block = combblas::SpDCCols<std::int64_t, double>;
using TheirMatrix = combblas::SpParMat<std::int64_t, double, Block>;

TheirMatrix squared(const TheirMatrix& a) {
  const skerry::Entries entries = skerry::from_combblas(a);
  const skerry::Matrix<double> ours(entries,
                                    skerry::autotune::plan(entries, skerry::Kernel::spgemm));
  return skerry::to_combblas<TheirMatrix>(multiply(ours, ours), a.getcommgrid());
}

/// Each vertex of a ring has an edge to the next one, and one to itself.
TheirMatrix ring(std::int64_t size) {
  combblas::FullyDistVec<std::int64_t, std::int64_t> from(
      std::make_shared<combblas::CommGrid>(MPI_COMM_WORLD, 0, 0));
  from.iota(size, 0);
  auto to = from;
  to.Apply([=](std::int64_t vertex) { return (vertex + 1) % size; });
  TheirMatrix a(size, size, from, to, 1.0);
  a.AddLoops(1);
  return a;
}

}  // namespace

int main(int argc, char** argv) {
  const skerry::Runtime runtime(argc, argv);
  try {
    const TheirMatrix square = squared(ring(1000));
    const std::int64_t entries = square.getnnz();
    const double sum =
        square.Reduce(combblas::Row, std::plus<double>(), 0.0).Reduce(std::plus<double>(), 0.0);
    if (square.getcommgrid()->GetRank() == 0)
      std::printf("%ld entries, which add up to %g\n", entries, sum);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
