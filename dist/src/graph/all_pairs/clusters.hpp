#pragma once

#include "skerry/detail/adjacency.hpp"

namespace skerry::detail {

/// The indices of the own vertices, in an order in which each `size` in a row tend to lie together.
std::vector<Index> in_clusters(const LocalVertices& vertices, const Adjacency& edges,
                               std::size_t size);

}  // namespace skerry::detail
