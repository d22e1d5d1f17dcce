#pragma once

#include <span>

#include "schedule/tile.hpp"

namespace skerry::detail {

/// Moves about half of two or more distinct tiles to the front, so that few rows and columns have
/// tiles in both halves, and returns how many. Each half keeps its order.
std::size_t split_and_connect(std::span<Tile> tiles);

}  // namespace skerry::detail
