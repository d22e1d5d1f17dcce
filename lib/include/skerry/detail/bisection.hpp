#pragma once

#include <span>
#include <utility>
#include <vector>

#include "skerry/index.hpp"

namespace skerry::detail {

struct Link {
  LocalIndex from;
  LocalIndex to;

  friend bool operator==(const Link&, const Link&) = default;
  friend bool operator<(Link a, Link b) {
    return std::pair(a.from, a.to) < std::pair(b.from, b.to);
  }
};

/// The vertices of a small graph in an order that few links cross where it is cut into `parts` of
/// equal weight, and that keeps neighbours together within those. Each link is given both ways.
std::vector<LocalIndex> bisection_order(std::span<const Index> weights, std::vector<Link> links,
                                        int parts);

}  // namespace skerry::detail
