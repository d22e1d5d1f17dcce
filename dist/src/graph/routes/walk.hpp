#pragma once

#include <functional>
#include <vector>

#include "skerry/communicator.hpp"
#include "skerry/partition.hpp"

namespace skerry::detail {

/// Collective. The vertices from `first` to `last`, or none if the parents of `last` end elsewhere.
/// Each rank knows the parents of its own vertices, by position.
std::vector<Index> walk_back(const Communicator& world, const Partition& partition, Index first,
                             Index last, const std::function<Index(LocalIndex)>& parent_at);

}  // namespace skerry::detail
