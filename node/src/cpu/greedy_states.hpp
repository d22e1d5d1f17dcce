#pragma once

#include <cstdint>
#include <limits>

#include "skerry/detail/cpu/relaxed.hpp"
#include "skerry/detail/greedy_kernels.hpp"

namespace skerry::detail::cpu {

/// A view of the vertices' states in a greedy pass. If it is brief, nearly every look is answered
/// from one byte, so that a million vertices fit a core's own cache. That pays for one thread:
/// several would keep taking those lines from each other.
template <bool is_brief>
struct GreedyStates {
  /// The state of those with a brief of zero, whose priorities are not yet near.
  static constexpr LocalIndex later = std::numeric_limits<LocalIndex>::max();
  static constexpr std::uint8_t see_in_full = 255;

  std::uint8_t* briefs;  ///< The state plus one.
  LocalIndex* in_full;

  LocalIndex operator[](LocalIndex vertex) const {
    if constexpr (is_brief) {
      if (briefs[vertex] != see_in_full) [[likely]]
        return LocalIndex{briefs[vertex]} - 1;
    }
    return peek(in_full[vertex]);
  }

  bool is_open(LocalIndex vertex) const { return (*this)[vertex] >= GreedyKernels::open; }

  void set(LocalIndex vertex, LocalIndex state) const {
    if constexpr (is_brief) {
      briefs[vertex] = static_cast<std::uint8_t>(std::min<LocalIndex>(state + 1, see_in_full));
      if (briefs[vertex] != see_in_full) return;
    }
    poke(in_full[vertex], state);
  }
};

}  // namespace skerry::detail::cpu
