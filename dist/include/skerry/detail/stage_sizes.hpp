#pragma once

#include <cstddef>

// A stage of a product of matrices may bring a rank so many entries, or this part of its result.
namespace skerry::detail {

inline constexpr std::size_t entries_in_a_small_stage = 1 << 21;
inline constexpr double stages_in_a_result = 16;

}  // namespace skerry::detail
