#pragma once

#include <cstdint>

#include "skerry/detail/submatrix.hpp"

namespace skerry::detail {

/// The columns of entries, in 16 bits where those reach: as steps from `base + slope * row`, which
/// with a slope of 1 follows a band.
struct Columns {
  Buffer<LocalIndex> wide{};
  Buffer<std::uint16_t> narrow{};
  LocalIndex base = 0;
  LocalIndex slope = 0;

  /// Room for `count` columns of these rows.
  static Columns room_for(const Rows& rows, std::size_t count, bool may_slope, int threads);

  bool is_narrow() const { return !narrow.empty(); }
  /// Arithmetic wraps around, so this may stand for a column before the first.
  LocalIndex origin(LocalIndex row) const { return base + slope * row; }

  void set(std::size_t at, LocalIndex row, LocalIndex column) {
    if (is_narrow()) {
      narrow[at] = static_cast<std::uint16_t>(column - origin(row));
    } else {
      wide[at] = column;
    }
  }

  /// Calls `use` with a pointer to whichever steps there are.
  template <class Use>
  void with_steps(Use&& use) const {
    is_narrow() ? use(narrow.data()) : use(wide.data());
  }
};

/// Compressed sparse rows.
struct Csr {
  static constexpr LocalIndex granule = 1;

  LocalIndex height;
  Buffer<LocalIndex> offsets;
  Columns columns;

  static Csr of(const Rows& rows, bool may_slope, int threads);
  /// In the `room` that has been made for its columns.
  static Csr in(Columns room, const Rows& rows, int threads);

  /// Calls `visit(row, column, position of the value)`, as every layout does.
  template <class Visit>
  void for_each(Extent rows, Visit&& visit) const {
    columns.with_steps([&](const auto* steps) {
      for (auto row = static_cast<LocalIndex>(rows.offset); row < rows.end(); ++row) {
        for (LocalIndex at = offsets[row]; at < offsets[row + 1]; ++at) {
          visit(row, columns.origin(row) + steps[at], at);
        }
      }
    });
  }
};

}  // namespace skerry::detail
