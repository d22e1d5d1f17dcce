// CombBLAS's product with a dense vector, on one rank. It takes the spec of a generator, and prints
// what the other peers' drivers do.

#include <algorithm>
#include <cstdio>
#include <skerry/skerry.hpp>
#include <vector>

// Last, since it defines a macro named Error.
#include <CombBLAS/CombBLAS.h>

namespace {

using Block = combblas::SpDCCols<int, double>;

void time_product(const std::string& spec) {
  const skerry::Entries entries = skerry::read_entries(MPI_COMM_WORLD, spec);
  const skerry::LocalCsr csr = skerry::to_csr(entries, skerry::Partition::even(entries.rows, 1));
  const auto columns = static_cast<int>(entries.columns);
  combblas::SpTuples<int, double> tuples(std::ssize(csr.values), static_cast<int>(entries.rows),
                                         columns);
  for (std::size_t row = 0; row + 1 < csr.offsets.size(); ++row) {
    for (auto at = static_cast<int>(csr.offsets[row]); at < csr.offsets[row + 1]; ++at) {
      tuples.rowindex(at) = static_cast<int>(row);
      tuples.colindex(at) = static_cast<int>(csr.columns[static_cast<std::size_t>(at)]);
      tuples.numvalue(at) = csr.values[static_cast<std::size_t>(at)];
    }
  }
  tuples.SortColBased();

  const auto grid = std::make_shared<combblas::CommGrid>(MPI_COMM_WORLD, 0, 0);
  const combblas::SpParMat<int, double, Block> a(new Block(tuples, false), grid);
  const combblas::FullyDistVec<int, double> x(grid, columns, 1);
  std::vector<double> times;
  double sum = 0;
  while (times.size() < 7) {
    const double start = MPI_Wtime();
    auto y = combblas::SpMV<combblas::PlusTimesSRing<double, double>>(a, x);
    times.push_back(MPI_Wtime() - start);
    sum = y.Reduce(std::plus<double>(), 0.0);
  }
  std::ranges::sort(times);
  std::printf("{\"DCSC\": {\"seconds\": %g, \"prepare\": 0, \"sum\": %.17g}}\n",
              times[times.size() / 2], sum);
}

}  // namespace

int main(int argc, char** argv) {
  const skerry::Runtime runtime(argc, argv);
  try {
    time_product(argc == 2 ? argv[1] : "");
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
