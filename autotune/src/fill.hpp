#pragma once

#include "skerry/features.hpp"

namespace skerry::autotune {

/// Collective. Sets `run_fill` and `block_fill` from a few bands of rows.
void sample_fill(const Entries& entries, Features& features);

}  // namespace skerry::autotune
