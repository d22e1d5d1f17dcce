#pragma once

#include <span>
#include <vector>

#include "skerry/entries.hpp"

namespace skerry::detail {

/// A copy of a single rank's tuples but for the loops, in a third of their room. They are grouped
/// into tiles, so that what a pass looks up about their ends stays in the cache.
class TupleTiles {
 public:
  struct Cell {
    std::uint16_t row;
    std::uint16_t column;
  };

  /// Some cells of one tile, which count from its `first_row` and `first_column`.
  struct Part {
    Index first_row;
    Index first_column;
    std::span<const Cell> cells;

    Tuple operator[](std::size_t i) const {
      return {first_row + cells[i].row, first_column + cells[i].column};
    }
  };

  /// Whether there is room for the copy, and its tiles would be full enough to gain.
  static bool suits(const Entries& edges);

  explicit TupleTiles(const Entries& edges);

  /// Row by row.
  const std::vector<Part>& parts() const { return parts_; }

 private:
  Buffer<Cell> cells_;
  std::vector<Part> parts_;
};

}  // namespace skerry::detail
