#pragma once

#include "operators/addresses.hpp"

namespace skerry::detail {

/// An edge between two trees, each of which is known by the address of a vertex.
struct TreeLink {
  std::array<Address, 2> ends;
  double weight;
  Tuple edge;         ///< Its own ends, which order equal weights.
  LocalIndex number;  ///< The caller's own.
};

/// Collective. Returns the numbers of those of this rank's links that are not in the minimum
/// spanning forest of all. A rank has so many `own` vertices.
std::vector<LocalIndex> needless_links(Courier& courier, LocalIndex own,
                                       std::vector<TreeLink> links);

}  // namespace skerry::detail
