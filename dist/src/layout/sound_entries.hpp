#pragma once

#include "skerry/entries.hpp"

namespace skerry::detail {

/// Collective. Anyone can fill in Entries, so this throws an Error unless their parts fit together.
void require_sound(const Entries& entries);

}  // namespace skerry::detail
