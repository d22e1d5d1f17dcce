#pragma once

#include "skerry/operators.hpp"

namespace skerry::detail {

/// Calls `visit(T{})` with a type that is as wide as the one named, for steps that only move
/// values.
template <class Visit>
void with_words(StepType type, Visit&& visit) {
  if (bytes_of(type) == 1) return visit(bool{});
  if (bytes_of(type) == 4) return visit(std::uint32_t{});
  visit(std::uint64_t{});
}

}  // namespace skerry::detail
