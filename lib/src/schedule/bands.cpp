#include "skerry/detail/schedule/bands.hpp"

#include <bit>

#include "skerry/detail/parallel.hpp"
#include "sort_by_key.hpp"

namespace skerry::detail {
namespace {

// It keeps its memory from band to band, since fresh pages cost more than the sort.
class BandSorter {
 public:
  BandSorter(const EdgePartition& partition, std::size_t strip)
      : partition_(partition), strip_(strip) {}

  std::span<const BandEntry> sort(const Rows& rows) {
    if (entries_.size() < rows.entries()) entries_.resize(rows.entries());
    const std::span<BandEntry> entries(entries_.data(), rows.entries());
    const std::size_t strips = divide_up<std::size_t>(rows.width, strip_);
    const int shift = std::countr_zero(strip_);
    for (LocalIndex row = 0; row < rows.height(); ++row) {
      for (LocalIndex at = rows.offsets[row]; at < rows.offsets[row + 1]; ++at) {
        const auto strip = static_cast<LocalIndex>(to_size(rows.columns[at]) >> shift);
        entries[at - rows.first()] = {strip, row, at};
      }
    }
    sort_keys_below(strips, entries);
    for (BandEntry& entry : entries) entry.key = partition_.part_of[entry.entry];
    if (!std::ranges::is_sorted(entries, {}, &BandEntry::key))
      sort_keys_below(partition_.parts(), entries);
    return entries;
  }

 private:
  void sort_keys_below(std::size_t end, std::span<BandEntry> entries) {
    if (end > 1) sort_by_key(entries, static_cast<int>(std::bit_width(end - 1)), scratch_);
  }

  const EdgePartition& partition_;
  std::size_t strip_;
  std::vector<BandEntry> entries_;
  std::vector<BandEntry> scratch_;
};

}  // namespace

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

void for_each_band(const Rows& rows, std::span<const Extent> bands, const EdgePartition& partition,
                   std::size_t strip, int threads,
                   const std::function<void(std::size_t, std::span<const BandEntry>)>& visit) {
  std::vector sorters(std::min(to_size(threads), bands.size()), BandSorter(partition, strip));
  parallel_lanes(threads, sorters.size(), bands.size(), [&](std::size_t lane, std::size_t i) {
    visit(i, sorters[lane].sort(rows.part(bands[i])));
  });
}

}  // namespace skerry::detail
