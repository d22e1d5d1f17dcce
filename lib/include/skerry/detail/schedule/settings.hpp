#pragma once

#include <cstddef>

#include "skerry/plan.hpp"

// What a Tuning says of the cache-fit schedules.
namespace skerry::detail {

constexpr bool is_scheduled(const Tuning& tuning) {
  return tuning.schedule.value_or(Schedule::none) != Schedule::none;
}

/// The bytes of x and y that a part may touch.
constexpr std::size_t part_bytes(const Tuning& tuning) {
  return tuning.part_capacity.value_or(static_cast<std::size_t>(tuning.figures.shared_cache));
}

/// Throws an Error if a setting of the schedules cannot be kept, for values of so many bytes.
void require_valid_schedule(const Tuning& tuning, std::size_t value_bytes);

/// About what the partitioner and its parts need for a block of so many entries, and of so many
/// places for them; 0 without a schedule.
double partitioning_bytes(const Tuning& tuning, double value_bytes, double entries, double cells);

}  // namespace skerry::detail
