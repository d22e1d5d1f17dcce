#pragma once

#include <functional>
#include <vector>

#include "skerry/detail/schedule/edge_partition.hpp"

// A band is a range of rows that is laid out by one thread, and whose rows count in 16 bits.
namespace skerry::detail {

inline constexpr std::size_t tallest_band = 1 << 16;
/// One running sum of floats would lose digits over more entries than this.
inline constexpr std::size_t hub_length = 512;

/// No band crosses a multiple of `height`, and heavy rows are spread over many.
std::vector<Extent> cut_into_bands(const Rows& rows, std::size_t height, int threads);

struct BandEntry {
  LocalIndex key;    ///< Its part.
  LocalIndex row;    ///< Within the band.
  LocalIndex entry;  ///< Its number in `Rows::columns`.
};

/// Calls `visit(number, entries)` for each band, on many threads. Its entries go by part, then by
/// strips of so many columns, a power of two, and then by row.
void for_each_band(const Rows& rows, std::span<const Extent> bands, const EdgePartition& partition,
                   std::size_t strip, int threads,
                   const std::function<void(std::size_t, std::span<const BandEntry>)>& visit);

}  // namespace skerry::detail
