#pragma once

#include "skerry/detail/formats/csr.hpp"

namespace skerry::detail {

/// Sliced ELLPACK. Long rows are cut into pieces; nearby pieces are sorted by falling length; and
/// each slice interleaves a few of them, a lane to each. Padding is never multiplied.
struct Slices {
  struct Shape {
    LocalIndex lanes;
    LocalIndex longest_piece;
    LocalIndex window;  ///< The rows that are sorted together.
  };

  struct Lane {
    /// The row, for its first piece. Later pieces are numbered from `height` up, row by row. An
    /// unused lane has `padding`.
    LocalIndex target;
    LocalIndex length;
  };

  LocalIndex height;
  LocalIndex lanes_per_slice;
  Buffer<LocalIndex> starts{};  ///< Of each slice's entries.
  Buffer<Lane> lanes{};
  Buffer<LocalIndex> later_rows{};  ///< The row of each later piece.
  Columns columns{};

  static Slices of(const Rows& rows, Shape shape, EntryOrder& order, int threads);

  LocalIndex row_of(Lane lane) const {
    return lane.target < height ? lane.target : later_rows[lane.target - height];
  }

  /// Goes over all rows, whichever are asked for.
  template <class Visit>
  void for_each(Extent /*rows*/, Visit&& visit) const {
    columns.with_steps([&](const auto* steps) {
      for (LocalIndex lane = 0; lane < lanes.size(); ++lane) {
        LocalIndex at = starts[lane / lanes_per_slice] + lane % lanes_per_slice;
        for (LocalIndex k = 0; k < lanes[lane].length; ++k, at += lanes_per_slice) {
          visit(row_of(lanes[lane]), columns.base + steps[at], at);
        }
      }
    });
  }
};

}  // namespace skerry::detail
