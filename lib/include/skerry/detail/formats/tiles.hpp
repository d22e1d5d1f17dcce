#pragma once

#include "skerry/detail/submatrix.hpp"

namespace skerry::detail {

/// CSR5 (Liu and Vinter, 2015): equal tiles of entries, whatever the rows' lengths. Each lane of a
/// tile has `depth` consecutive entries, stored interleaved with the other lanes', and flags that
/// say where rows start. The last tile is padded.
struct Tiles {
  static constexpr LocalIndex depth = 16;

  struct Lane {
    LocalIndex flags;    ///< Bit k is set if its k-th entry starts a row.
    LocalIndex started;  ///< The rows that start before it.
  };

  LocalIndex height;
  LocalIndex entries;
  LocalIndex lanes_per_tile;
  Buffer<Lane> lanes{};
  Buffer<LocalIndex> rows{};  ///< Those that have entries.
  Buffer<LocalIndex> columns{};

  static Tiles of(const Rows& rows, LocalIndex lanes_per_tile, EntryOrder& order, int threads);

  std::size_t count() const { return lanes.size() / lanes_per_tile; }

  /// Where the entry lies that has this number in the order of the rows.
  LocalIndex position_of(LocalIndex entry) const {
    const LocalIndex within = entry % (depth * lanes_per_tile);
    return entry - within + within % depth * lanes_per_tile + within / depth;
  }

  /// Goes over all rows, whichever are asked for.
  template <class Visit>
  void for_each(Extent /*rows*/, Visit&& visit) const {
    LocalIndex started = 0;
    for (LocalIndex first = 0; first < entries; first += depth) {
      LocalIndex at = position_of(first);
      for (LocalIndex k = 0; k < std::min(depth, entries - first); ++k, at += lanes_per_tile) {
        started += lanes[first / depth].flags >> k & 1;
        visit(rows[started - 1], columns[at], at);
      }
    }
  }
};

}  // namespace skerry::detail
