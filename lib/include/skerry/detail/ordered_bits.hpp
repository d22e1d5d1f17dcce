#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <type_traits>

namespace skerry::detail {

/// An unsigned integer that sorts as a number of 32 or 64 bits does.
template <class T>
constexpr auto ordered_bits(T number) {
  using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
  constexpr int last = 8 * sizeof(T) - 1;
  if constexpr (std::floating_point<T>) {
    const auto bits = std::bit_cast<Bits>(number + T{0});  // The two zeros are one.
    return bits ^ ((Bits{0} - (bits >> last)) | Bits{1} << last);
  } else {
    return static_cast<Bits>(number) ^ Bits { std::is_signed_v<T> } << last;
  }
}

}  // namespace skerry::detail
