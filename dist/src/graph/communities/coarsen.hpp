#pragma once

#include "graph/communities/groups.hpp"

namespace skerry::detail {

/// A graph with a vertex for each group that has any strength.
template <class Sum>
struct Coarse {
  Ties<Sum> ties;
  Buffer<Address> homes;     ///< Where each own vertex of the finer graph has gone, if anywhere.
  std::size_t fine_entries;  ///< About how many this rank has in that graph.
};

/// Collective. A group stays with the rank of its address, until they are so few that the first
/// rank is faster alone. On one rank the new rows never leave the device.
template <class Sum>
Coarse<Sum> coarsen(GraphEngine& engine, Courier& courier, const Ties<Sum>& fine,
                    Groups<Sum>& groups);

/// Collective. That of a graph whose vertices are each a community.
template <class Sum>
double modularity_of(GraphEngine& engine, const Ties<Sum>& ties, double resolution);

}  // namespace skerry::detail
