#pragma once

#include <optional>
#include <span>

#include "skerry/context.hpp"
#include "skerry/partition.hpp"

namespace skerry::detail {

/// Collective. This rank's first reached vertex whose parents never lead to the source, if it has
/// one. `parents` is its piece, by position, and each must be a vertex or `unreached`.
std::optional<Index> find_astray(const Context& context, const Partition& partition, Index source,
                                 std::span<const Index> parents);

}  // namespace skerry::detail
