#pragma once

#include <array>
#include <cstdint>

namespace skerry::detail {

/// What a device needs to make the same tuples as the generator `kronecker`.
struct KroneckerRule {
  int scale;
  std::uint64_t origin;               ///< Of each edge's random numbers.
  std::array<std::uint64_t, 3> keys;  ///< By which the labels are scrambled.

  static KroneckerRule of(int scale, std::uint64_t seed);
};

}  // namespace skerry::detail
