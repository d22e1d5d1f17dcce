#include "skerry/detail/schedule/bands.hpp"

#include <bit>

#include "skerry/detail/arithmetic.hpp"
#include "sort_by_key.hpp"

namespace skerry::detail {

std::vector<Extent> cut_into_bands(const Rows& rows, std::size_t height, int threads) {
  constexpr std::size_t bands_per_thread = 16;
  const std::size_t share = std::clamp<std::size_t>(
      rows.entries() / bands_per_thread / to_size(threads), 1 << 12, 1 << 22);
  std::vector<Extent> bands;
  for (std::size_t first = 0; first < rows.height(); first = bands.back().end()) {
    const std::size_t most = std::min(height - first % height, rows.height() - first);
    const auto ends = rows.offsets.subspan(first + 1, most);
    const auto fitting = std::upper_bound(ends.begin(), ends.end(), rows.offsets[first] + share);
    bands.push_back({first, std::max<std::size_t>(to_size(fitting - ends.begin()), 1)});
  }
  return bands;
}

std::vector<BandEntry> sorted_by_part(const Rows& rows, Extent band, const EdgePartition& partition,
                                      std::size_t strip) {
  const Rows own = rows.part(band);
  const int shift = std::countr_zero(strip);
  std::vector<BandEntry> entries;
  entries.reserve(own.entries());
  for (LocalIndex row = 0; row < own.height(); ++row) {
    for (LocalIndex entry = own.offsets[row]; entry < own.offsets[row + 1]; ++entry)
      entries.push_back(
          {static_cast<LocalIndex>(to_size(rows.columns[entry]) >> shift), row, entry});
  }
  std::vector<BandEntry> scratch;
  const auto sort_keys_below = [&](std::size_t end) {
    if (end > 1)
      sort_by_key(std::span(entries), static_cast<int>(std::bit_width(end - 1)), scratch);
  };
  sort_keys_below(divide_up<std::size_t>(rows.width, strip));
  for (BandEntry& entry : entries) entry.key = partition.part_of[entry.entry];
  sort_keys_below(partition.parts());
  return entries;
}

}  // namespace skerry::detail
