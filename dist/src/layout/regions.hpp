#pragma once

#include "skerry/distribution.hpp"
#include "skerry/entries.hpp"

namespace skerry::detail {

/// Collective. Gives each rank a region of a square matrix's graph, with an equal share of the
/// entries, so that few edges lead to other ranks.
Distribution cut_into_regions(const Grid& grid, const Entries& entries);

}  // namespace skerry::detail
