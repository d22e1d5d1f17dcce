#include "fill.hpp"

#include <numeric>

#include "skerry/detail/formats/bitmasks.hpp"
#include "skerry/detail/formats/diagonals.hpp"
#include "skerry/detail/parallel.hpp"

namespace skerry::autotune {
namespace {

using detail::to_size;

constexpr Index band = std::lcm(detail::Diagonals::granule, detail::Bitmasks::granule);
constexpr double wanted = 1 << 16;

// The sampled bands are stacked, and their columns folded into 31 bits.
struct Cell {
  LocalIndex row;
  LocalIndex column;

  friend bool operator==(const Cell&, const Cell&) = default;
  friend bool operator<(Cell a, Cell b) {
    return std::pair(a.row, a.column) < std::pair(b.row, b.column);
  }
};

// Every so many bands, up to a number of entries that all ranks can hold.
std::vector<Cell> sample_cells(const Entries& entries, const Features& features) {
  const Communicator& world = entries.context.world();
  const double every = std::max({1.0, features.entries / wanted, features.vertices / wanted});
  const Index period = band * (std::min(static_cast<Index>(every), entries.rows / band) | 1);
  const int parts = detail::threads_for(entries.tuples.size(), entries.context.threads());
  const auto most = static_cast<std::size_t>(4 * wanted);
  std::vector<std::vector<Cell>> found(to_size(parts));
  world.together([&] {
    detail::parallel_shares(
        parts, entries.tuples.size(), [&](std::size_t part, std::size_t begin, std::size_t end) {
          const double inverse = 1.0 / static_cast<double>(period);
          const auto offer = [&](Index row, Index column) {
            const auto turn = static_cast<Index>((static_cast<double>(row) + 0.5) * inverse);
            const Index within = row - turn * period - period / band / 2 * band;
            if (within < 0 || within >= band || found[part].size() >= most) return;
            found[part].push_back({static_cast<LocalIndex>(turn * band + within),
                                   static_cast<LocalIndex>(column & 0x7fffffff)});
          };
          for (const Tuple tuple : std::span(entries.tuples).subspan(begin, end - begin)) {
            offer(tuple.row(), tuple.column());
            if (!features.directed) offer(tuple.column(), tuple.row());
          }
        });
    for (std::size_t part = 1; part < found.size(); ++part)
      found[0].insert(found[0].end(), found[part].begin(), found[part].end());
  });
  found[0].resize(
      std::min(found[0].size(), most - std::min(most, world.sum_before(found[0].size()))));
  return world.concatenate<Cell>(found[0]);
}

}  // namespace

void sample_fill(const Entries& entries, Features& features) {
  std::vector<Cell> cells = sample_cells(entries, features);
  if (cells.empty()) return;
  entries.context.world().together([&] {
    std::sort(cells.begin(), cells.end());
    cells.erase(std::unique(cells.begin(), cells.end()), cells.end());
    std::vector<LocalIndex> offsets(cells.back().row + 2);
    std::vector<LocalIndex> columns;
    for (const Cell cell : cells) {
      ++offsets[cell.row + 1];
      columns.push_back(cell.column);
    }
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
    const detail::Rows rows{offsets, columns.data(), LocalIndex{1} << 31};
    features.run_fill = detail::Diagonals::fill(rows);
    features.block_fill = 1 / detail::Bitmasks::census(rows, {3, 3}).blocks;
  });
}

}  // namespace skerry::autotune
