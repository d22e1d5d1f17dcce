#include "layout/arrangement.hpp"

#include <array>

namespace skerry::detail {

// A small table of recent rows stands for the cache.
Arrangement arrangement_of(const Entries& entries, bool transposed) {
  constexpr int samples = 8;
  constexpr std::size_t sample = 2048;
  constexpr Index rows_in_line = 16;
  const bool is_mirrored = entries.symmetry != Symmetry::general;
  const std::span<const Tuple> tuples = entries.tuples;
  std::array<Index, 1024> recent{};
  std::size_t rows = 0;
  std::size_t misses = 0;
  Index last = 0;
  bool ascends = !is_mirrored;
  const auto meet = [&](Index row) {
    const Index line = row / rows_in_line;
    ++rows;
    misses += std::exchange(recent[mix(to_size(line)) % recent.size()], line) != line;
    ascends = ascends && std::exchange(last, row) <= row;
  };
  for (int k = 0; k < samples; ++k) {
    const std::size_t first = share_start(tuples.size(), k, samples);
    const std::size_t end = share_start(tuples.size(), k + 1, samples);
    for (const Tuple tuple : tuples.subspan(first, std::min(sample, end - first))) {
      meet(transposed ? tuple.column() : tuple.row());
      if (is_mirrored) meet(transposed ? tuple.row() : tuple.column());
    }
  }
  return ascends             ? Arrangement::ascending
         : 4 * misses < rows ? Arrangement::near
                             : Arrangement::scattered;
}

}  // namespace skerry::detail
