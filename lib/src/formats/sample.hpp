#pragma once

#include "skerry/detail/arithmetic.hpp"
#include "skerry/detail/submatrix.hpp"

namespace skerry::detail {

/// Calls `visit(first row)` for a few bands of `height` rows, in no order that a mesh could follow,
/// until they hold enough entries to judge a layout by.
template <class Visit>
void sample_bands(const Rows& rows, LocalIndex height, Visit&& visit) {
  constexpr std::size_t enough = 8192;
  const std::size_t bands = divide_up(rows.height(), height);
  std::size_t entries = 0;
  for (std::size_t draw = 0; draw < std::min<std::size_t>(bands, 256) && entries < enough; ++draw) {
    const auto first = static_cast<LocalIndex>(mix(draw + 1) % bands * height);
    entries += rows.offsets[std::min(first + height, rows.height())] - rows.offsets[first];
    visit(first);
  }
}

}  // namespace skerry::detail
