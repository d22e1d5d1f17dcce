#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace skerry::detail {

/// A count or an index that is known not to be negative, for use as a subscript.
template <class T>
constexpr std::size_t to_size(T value) {
  return static_cast<std::size_t>(value);
}

template <class T>
constexpr T divide_up(T value, std::type_identity_t<T> divisor) {
  return (value + divisor - 1) / divisor;
}

template <class T>
constexpr T round_up(T value, std::type_identity_t<T> multiple) {
  return divide_up(value, multiple) * multiple;
}

/// Where part number `part` starts when `total` items are cut into `parts` even ones.
template <class T>
constexpr T share_start(T total, int part, int parts) {
  const auto before = static_cast<T>(part);
  const auto all = static_cast<T>(parts);
  return total / all * before + total % all * before / all;
}

/// A bijection whose outputs look independent (the finaliser of SplitMix64).
constexpr std::uint64_t mix(std::uint64_t x) {
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
  x = (x ^ x >> 27) * 0x94d049bb133111eb;
  return x ^ x >> 31;
}

}  // namespace skerry::detail
