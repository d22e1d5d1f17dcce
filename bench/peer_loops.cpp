// The plain serial loops that two benchmarks are measured against. It prints what the other peers'
// drivers do.
//
//     peer_loops sptrsv SPEC
//     peer_loops chain D0,D1,...

#include <algorithm>
#include <cstdio>
#include <limits>
#include <skerry/skerry.hpp>
#include <sstream>
#include <vector>

namespace {

void report(double seconds, double sum) {
  std::printf("{\"loop\": {\"seconds\": %g, \"prepare\": 0, \"sum\": %.17g}}\n", seconds, sum);
}

// Forward substitution on the lower triangle alone, with 32-bit indices.
void time_solve(const std::string& spec) {
  const skerry::Entries entries = skerry::read_entries(MPI_COMM_WORLD, spec);
  const skerry::LocalCsr csr = skerry::to_csr(entries, skerry::Partition::even(entries.rows, 1));
  const std::size_t rows = csr.offsets.size() - 1;
  std::vector<std::uint32_t> offsets{0};
  std::vector<std::uint32_t> columns;
  std::vector<double> values;
  for (std::size_t row = 0, at = 0; row < rows; ++row) {
    for (; static_cast<skerry::Index>(at) < csr.offsets[row + 1]; ++at) {
      if (static_cast<std::size_t>(csr.columns[at]) > row) continue;
      columns.push_back(static_cast<std::uint32_t>(csr.columns[at]));
      values.push_back(csr.values[at]);
    }
    offsets.push_back(static_cast<std::uint32_t>(columns.size()));
  }

  const std::vector<double> b(rows, 1);
  std::vector<double> x(rows);
  std::vector<double> times;
  while (times.size() < 31) {
    const double start = MPI_Wtime();
    for (std::size_t row = 0; row < rows; ++row) {
      const std::size_t pivot = offsets[row + 1] - 1;
      double rest = b[row];
      for (std::size_t at = offsets[row]; at < pivot; ++at) rest -= values[at] * x[columns[at]];
      x[row] = rest / values[pivot];
    }
    times.push_back(MPI_Wtime() - start);
  }
  std::ranges::sort(times);
  double sum = 0;
  for (const double unknown : x) sum += unknown;
  report(times[times.size() / 2], sum);
}

// By the length of the run, with the best split of each kept.
void time_chain(const std::string& list) {
  std::vector<std::uint64_t> sizes;
  std::istringstream words(list);
  for (std::string word; std::getline(words, word, ',');) sizes.push_back(std::stoull(word));
  const std::size_t count = sizes.size() - 1;
  const double start = MPI_Wtime();
  std::vector<std::vector<std::uint64_t>> costs(count, std::vector<std::uint64_t>(count));
  std::vector<std::vector<std::size_t>> splits(count, std::vector<std::size_t>(count));
  for (std::size_t span = 1; span < count; ++span) {
    for (std::size_t first = 0, last = span; last < count; ++first, ++last) {
      std::uint64_t least = std::numeric_limits<std::uint64_t>::max();
      for (std::size_t split = first; split < last; ++split) {
        const std::uint64_t cost = costs[first][split] + costs[split + 1][last] +
                                   sizes[first] * sizes[split + 1] * sizes[last + 1];
        if (cost >= least) continue;
        least = cost;
        splits[first][last] = split;
      }
      costs[first][last] = least;
    }
  }
  report(MPI_Wtime() - start, static_cast<double>(costs.at(0).back()));
}

}  // namespace

int main(int argc, char** argv) {
  const skerry::Runtime runtime(argc, argv);
  try {
    if (argc != 3) throw std::invalid_argument("give sptrsv SPEC, or chain DIMENSIONS");
    std::string_view(argv[1]) == "chain" ? time_chain(argv[2]) : time_solve(argv[2]);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
