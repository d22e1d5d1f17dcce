#pragma once

#include "skerry/index.hpp"

namespace skerry::detail {

/// Entries within one square of the matrix, which stay together. Rows and columns count in squares.
struct Tile {
  LocalIndex row;
  LocalIndex column;
  LocalIndex entries;
  LocalIndex number;
};

}  // namespace skerry::detail
