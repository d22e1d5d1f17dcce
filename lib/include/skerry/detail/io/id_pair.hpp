#pragma once

#include <cstdint>

#include "skerry/index.hpp"

namespace skerry::detail {

/// The 64-bit ids of an edge's ends. They are kept as a Tuple of their low 48 bits, which their
/// indices can later overwrite, and a word of the remaining bits, which most inputs do without.
struct IdPair {
  std::uint64_t source = 0;
  std::uint64_t target = 0;

  static constexpr IdPair joined(Tuple low, std::uint32_t high) {
    return {static_cast<std::uint64_t>(low.row()) | std::uint64_t{high >> 16} << 48,
            static_cast<std::uint64_t>(low.column()) | std::uint64_t{high} << 48};
  }

  constexpr Tuple low() const { return {static_cast<Index>(source), static_cast<Index>(target)}; }
  constexpr std::uint32_t high() const {
    return static_cast<std::uint32_t>(source >> 48 << 16 | target >> 48);
  }
};

}  // namespace skerry::detail
