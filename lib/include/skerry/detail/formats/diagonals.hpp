#pragma once

#include <cstdint>

#include "skerry/detail/arithmetic.hpp"
#include "skerry/detail/submatrix.hpp"

namespace skerry::detail {

/// Slices of 32 rows, each kept as runs along its diagonals, with a bit mask in place of stored
/// zeros. Slices that look alike share their runs, so a mesh takes next to no indices, and a run
/// reads consecutive entries of the vector.
struct Diagonals {
  static constexpr LocalIndex granule = 32;

  struct Run {
    LocalIndex offset;  ///< Column less row, which wraps around.
    std::uint32_t mask;

    friend bool operator==(const Run&, const Run&) = default;
  };

  struct Slice {
    LocalIndex first_run;
    LocalIndex end_run;
    LocalIndex first_value;
    LocalIndex is_inside;  ///< Whether the rows and columns of all 32 lanes of each run exist.
  };

  LocalIndex height;
  Buffer<Slice> slices;
  Buffer<Run> runs;

  static Diagonals of(const Rows& rows, EntryOrder& order, int threads);

  /// The entries of a run on average, from a sample.
  static double fill(const Rows& rows);

  template <class Visit>
  void for_each(Extent rows, Visit&& visit) const {
    for (auto first = static_cast<LocalIndex>(rows.offset); first < rows.end(); first += granule) {
      const Slice& slice = slices[first / granule];
      LocalIndex at = slice.first_value;
      for (LocalIndex run = slice.first_run; run < slice.end_run; ++run) {
        for_each_bit(runs[run].mask, [&](LocalIndex lane) {
          visit(first + lane, first + lane + runs[run].offset, at++);
        });
      }
    }
  }
};

}  // namespace skerry::detail
