#pragma once

#include <optional>
#include <string>

#include "skerry/graph.hpp"

// Both are collective, and ignore direction and loops. Too little memory is an Error.
namespace skerry {

/// Unless the graph is undirected and in degree order, this first builds one that is.
Index count_triangles(const Graph& graph);

/// Counts again, by asking for the third edge of each pair, with no code of the kernels. Returns
/// what is wrong, if anything.
std::optional<std::string> check_triangles(const Graph& graph, Index triangles);

}  // namespace skerry
