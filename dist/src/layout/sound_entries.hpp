#pragma once

#include <optional>

#include "skerry/entries.hpp"

namespace skerry::detail {

/// Collective. Anyone can fill in Entries, so this throws an Error unless their parts fit together.
/// It need not look at the tuples if their `greatest` is known, and lies within the matrix.
void require_sound(const Entries& entries, std::optional<Tuple> greatest = {});

/// The greatest row and the greatest column of some tuples.
Tuple greatest_of(std::span<const Tuple> tuples, int threads);

}  // namespace skerry::detail
