#pragma once

#include "skerry/detail/block_builder.hpp"
#include "skerry/entries.hpp"

namespace skerry::detail {

/// Of the rows of this rank's entries, or of their columns if they are `transposed`, by a sample.
Arrangement arrangement_of(const Entries& entries, bool transposed);

}  // namespace skerry::detail
