#pragma once

#include <algorithm>
#include <bit>

#include "skerry/detail/schedule/bands.hpp"

namespace skerry::detail {

/// Entries within one square of the matrix, which stay together. Rows and columns count in squares.
struct Tile {
  LocalIndex row;
  LocalIndex column;
  LocalIndex entries;
  LocalIndex number;
};

/// That of the linear partitioner's squares, for parts of so many entries of x and y.
inline std::size_t square_side(std::size_t capacity) {
  constexpr std::size_t sides_in_a_part = 16;
  return std::bit_floor(std::clamp<std::size_t>(capacity / sides_in_a_part, 1, tallest_band));
}

}  // namespace skerry::detail
