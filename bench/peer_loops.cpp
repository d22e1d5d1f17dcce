// The plain serial loops that some benchmarks are measured against. It prints what the other peers'
// drivers do.
//
//     peer_loops sptrsv SPEC
//     peer_loops chain D0,D1,...
//     peer_loops color|mis GRAPH

#include <algorithm>
#include <cstdio>
#include <limits>
#include <numeric>
#include <random>
#include <skerry/skerry.hpp>
#include <sstream>
#include <vector>

namespace {

void report(double seconds, double sum) {
  std::printf("{\"loop\": {\"seconds\": %g, \"prepare\": 0, \"sum\": %.17g}}\n", seconds, sum);
}

template <class Work>
double median_seconds(std::size_t runs, Work work) {
  std::vector<double> times;
  while (times.size() < runs) {
    const double start = MPI_Wtime();
    work();
    times.push_back(MPI_Wtime() - start);
  }
  std::ranges::sort(times);
  return times[runs / 2];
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
  const double seconds = median_seconds(31, [&] {
    for (std::size_t row = 0; row < rows; ++row) {
      const std::size_t pivot = offsets[row + 1] - 1;
      double rest = b[row];
      for (std::size_t at = offsets[row]; at < pivot; ++at) rest -= values[at] * x[columns[at]];
      x[row] = rest / values[pivot];
    }
  });
  report(seconds, std::accumulate(x.begin(), x.end(), 0.0));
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

// An undirected graph without loops, with 32-bit indices.
struct Neighbors {
  std::vector<std::uint32_t> offsets;
  std::vector<std::uint32_t> columns;

  std::size_t vertices() const { return offsets.size() - 1; }
  std::span<const std::uint32_t> of(std::size_t vertex) const {
    return {columns.data() + offsets[vertex], columns.data() + offsets[vertex + 1]};
  }
};

// A shuffle for the ties, and then a counting sort by rising degree.
std::vector<std::uint32_t> by_degree(const Neighbors& graph) {
  std::vector<std::uint32_t> shuffled(graph.vertices());
  std::iota(shuffled.begin(), shuffled.end(), 0U);
  std::ranges::shuffle(shuffled, std::mt19937_64(graph.vertices()));
  std::vector<std::uint32_t> starts(graph.vertices() + 1);
  for (std::size_t vertex = 0; vertex < graph.vertices(); ++vertex)
    ++starts[graph.of(vertex).size()];
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0U);
  std::vector<std::uint32_t> order(graph.vertices());
  for (const std::uint32_t vertex : shuffled) order[starts[graph.of(vertex).size()]++] = vertex;
  return order;
}

double count_colors(const Neighbors& graph) {
  const std::vector<std::uint32_t> order = by_degree(graph);
  std::vector<std::uint32_t> colors(order.size());  // From 1.
  std::vector<std::size_t> last_met(order.size() + 2, order.size());
  for (std::size_t turn = order.size(); turn-- > 0;) {
    for (const std::uint32_t other : graph.of(order[turn])) last_met[colors[other]] = turn;
    std::uint32_t color = 1;
    while (last_met[color] == turn) ++color;
    colors[order[turn]] = color;
  }
  return std::ranges::max(colors);
}

double count_members(const Neighbors& graph) {
  std::vector<char> is_out(graph.vertices());
  double members = 0;
  for (const std::uint32_t vertex : by_degree(graph)) {
    if (is_out[vertex] != 0) continue;
    ++members;
    for (const std::uint32_t other : graph.of(vertex)) is_out[other] = 1;
  }
  return members;
}

void time_greedy(const std::string& input, double (*pass)(const Neighbors&)) {
  const skerry::Entries entries = skerry::read_entries(MPI_COMM_WORLD, input);
  const skerry::LocalCsr csr = skerry::to_csr(entries, skerry::Partition::even(entries.rows, 1));
  const Neighbors graph{{csr.offsets.begin(), csr.offsets.end()},
                        {csr.columns.begin(), csr.columns.end()}};
  double count = 0;
  const double seconds = median_seconds(5, [&] { count = pass(graph); });
  report(seconds, count);
}

}  // namespace

int main(int argc, char** argv) {
  const skerry::Runtime runtime(argc, argv);
  try {
    const std::string_view loop = argc == 3 ? argv[1] : "";
    if (loop == "chain") {
      time_chain(argv[2]);
    } else if (loop == "sptrsv") {
      time_solve(argv[2]);
    } else if (loop == "color" || loop == "mis") {
      time_greedy(argv[2], loop == "color" ? count_colors : count_members);
    } else {
      throw std::invalid_argument("give sptrsv SPEC, chain DIMENSIONS, color GRAPH or mis GRAPH");
    }
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
