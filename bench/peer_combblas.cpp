// CombBLAS's products, on a square number of ranks. It prints what the other peers' drivers do.
//
//     peer_combblas spmv|spgemm|spgemm-buffered SPEC

#include <algorithm>
#include <cstdio>
#include <skerry/skerry.hpp>
#include <vector>

// Last, since it defines a macro named Error.
#include <CombBLAS/CombBLAS.h>

namespace {

using Block = combblas::SpDCCols<int, double>;
using Matrix = combblas::SpParMat<int, double, Block>;
using Semiring = combblas::PlusTimesSRing<double, double>;

// The last of the even parts takes the remainder.
std::pair<int, int> part_of(skerry::Index size, int part, int parts) {
  const int length = static_cast<int>(size) / parts;
  return {part * length, part + 1 == parts ? static_cast<int>(size) : (part + 1) * length};
}

Matrix matrix_of(const std::string& spec) {
  const skerry::Entries entries = skerry::read_entries(MPI_COMM_SELF, spec);
  const skerry::LocalCsr csr = skerry::to_csr(entries, skerry::Partition::even(entries.rows, 1));
  const auto grid = std::make_shared<combblas::CommGrid>(MPI_COMM_WORLD, 0, 0);
  const auto [top, bottom] = part_of(entries.rows, grid->GetRankInProcCol(), grid->GetGridRows());
  const auto [left, right] =
      part_of(entries.columns, grid->GetRankInProcRow(), grid->GetGridCols());
  std::vector<std::tuple<int, int, double>> own;
  for (auto row = static_cast<std::size_t>(top); row < static_cast<std::size_t>(bottom); ++row) {
    for (auto at = static_cast<std::size_t>(csr.offsets[row]);
         at < static_cast<std::size_t>(csr.offsets[row + 1]); ++at) {
      if (csr.columns[at] >= left && csr.columns[at] < right)
        own.emplace_back(static_cast<int>(row) - top, csr.columns[at] - left, csr.values[at]);
    }
  }
  combblas::SpTuples<int, double> tuples(std::ssize(own), bottom - top, right - left);
  std::ranges::copy(own, tuples.tuples);
  tuples.SortColBased();
  return {new Block(tuples, false), grid};
}

void time_spmv(const Matrix& a) {
  const combblas::FullyDistVec<int, double> x(a.getcommgrid(), a.getncol(), 1);
  std::vector<double> times;
  double sum = 0;
  while (times.size() < 7) {
    const double start = MPI_Wtime();
    auto y = combblas::SpMV<Semiring>(a, x);
    times.push_back(MPI_Wtime() - start);
    sum = y.Reduce(std::plus<double>(), 0.0);
  }
  std::ranges::sort(times);
  std::printf("{\"DCSC\": {\"seconds\": %g, \"prepare\": 0, \"sum\": %.17g}}\n",
              times[times.size() / 2], sum);
}

void time_spgemm(Matrix a, bool buffered, const skerry::Context& context) {
  Matrix b = a;
  const double start = MPI_Wtime();
  const Matrix c = buffered ? combblas::Mult_AnXBn_DoubleBuff<Semiring, double, Block>(a, b)
                            : combblas::Mult_AnXBn_Synch<Semiring, double, Block>(a, b);
  const double seconds = MPI_Wtime() - start;
  const int entries = c.getnnz();
  const std::size_t peak = context.peak_memory();
  if (context.world().rank() == 0)
    std::printf("{\"seconds\": %g, \"entries\": %d, \"peak_bytes\": %zu}\n", seconds, entries,
                peak);
}

}  // namespace

int main(int argc, char** argv) {
  const skerry::Runtime runtime(argc, argv);
  try {
    if (argc != 3) throw std::invalid_argument("give an operation and the spec of a generator");
    const skerry::Context context(MPI_COMM_WORLD);
    const std::string_view operation = argv[1];
    if (operation == "spmv") {
      time_spmv(matrix_of(argv[2]));
    } else {
      time_spgemm(matrix_of(argv[2]), operation == "spgemm-buffered", context);
    }
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
