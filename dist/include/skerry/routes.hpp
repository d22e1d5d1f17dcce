#pragma once

#include <optional>
#include <string>
#include <vector>

#include "skerry/bfs.hpp"
#include "skerry/sssp.hpp"

// Everything here is collective, takes indices, and gives its answer to every rank. A tree must
// come from the same ranks. Except in the check, an index that is no vertex is an Error.
namespace skerry {

/// The vertices from a tree's source to the `target`, or none if that was not reached.
std::vector<Index> route_to(const Context& context, const BfsTree& tree, Index target);
std::vector<Index> route_to(const Context& context, const PathTree& tree, Index target);

/// Infinite if it was not reached.
double distance_to(const Context& context, const PathTree& tree, Index target);

struct Path {
  double length;
  std::vector<Index> vertices;
};

/// The `count` shortest paths that visit no vertex twice, shortest first; or all that there are. It
/// makes a reversed copy of a graph that is directed, or whose grid has several columns. A negative
/// cycle from which the target can be reached is an Error.
std::vector<Path> shortest_paths(const Graph& graph, Index source, Index target, std::size_t count);

/// Checks against the tuples that these are distinct loopless paths between the ends, with their
/// true lengths and in order. It cannot tell that none is missing. Returns what is wrong, if
/// anything.
std::optional<std::string> check_paths(const Entries& edges, Index source, Index target,
                                       const std::vector<Path>& paths);

}  // namespace skerry
