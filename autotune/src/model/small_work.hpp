#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "model/processor.hpp"

// What decides between processors while an input is small: caches, teams and waiting.
namespace skerry::autotune {

/// The threads that a kernel starts for so many cheap items.
inline double team_for(double items, const Processor& processor) {
  return std::clamp<double>(std::floor(items / 8192), 1, processor.threads());
}

/// A read that the next one waits for. On a device, the first cache holds nothing for it.
inline double stall(double working_set, const Processor& processor) {
  constexpr double past_first_cache = 1 << 20;
  const double bytes = std::max(working_set, processor.device() != nullptr ? past_first_cache : 0);
  return processor.seconds({.stalls = 1}, {0, 0, bytes}, 1);
}

/// What streaming costs against streaming from memory, where a team goes through the same bytes in
/// run after run.
inline double uncached(double bytes, double team, const Processor& processor) {
  if (processor.device() != nullptr) return 1;
  return stall(bytes / team, processor) / stall(std::numeric_limits<double>::max(), processor);
}

}  // namespace skerry::autotune
