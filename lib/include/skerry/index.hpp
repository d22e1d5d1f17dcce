#pragma once

#include <cstddef>
#include <cstdint>

namespace skerry {

/// A row, column or vertex of a whole matrix or graph, counted from 0.
using Index = std::int64_t;

/// An index within one rank's piece or block, in memory and on the wire.
using LocalIndex = std::uint32_t;

/// The parent and the level of a vertex that a search did not reach.
inline constexpr Index unreached = -1;

/// The most rows or columns that a matrix can have.
inline constexpr Index max_dimension = Index{1} << 48;

/// A stretch of an array.
struct Extent {
  std::size_t offset = 0;
  std::size_t count = 0;

  /// One past its last item.
  constexpr std::size_t end() const { return offset + count; }
};

/// An entry's place in a matrix, or the edge row → column: two 48-bit indices in 12 bytes.
class Tuple {
 public:
  /// Leaves the indices unset.
  Tuple() = default;
  /// Both must lie in [0, max_dimension), which is not checked.
  constexpr Tuple(Index row, Index column)
      : row_low_(static_cast<std::uint32_t>(row)),
        column_low_(static_cast<std::uint32_t>(column)),
        row_high_(static_cast<std::uint16_t>(row >> 32)),
        column_high_(static_cast<std::uint16_t>(column >> 32)) {}

  constexpr Index row() const { return Index{row_high_} << 32 | row_low_; }
  constexpr Index column() const { return Index{column_high_} << 32 | column_low_; }
  /// Whether it lies on the diagonal.
  constexpr bool is_loop() const { return row() == column(); }

  friend constexpr bool operator==(const Tuple&, const Tuple&) = default;

 private:
  std::uint32_t row_low_;
  std::uint32_t column_low_;
  std::uint16_t row_high_;
  std::uint16_t column_high_;
};

}  // namespace skerry
