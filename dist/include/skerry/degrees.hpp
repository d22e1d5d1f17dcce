#pragma once

#include <optional>
#include <string>

#include "skerry/graph.hpp"
#include "skerry/vertex_values.hpp"

// Everything here is collective.
namespace skerry {

/// Of distinct edges. A loop counts once in each, and so does an undirected edge.
struct VertexDegrees {
  VertexValues<Index> in;
  VertexValues<Index> out;
};

VertexDegrees degrees(const Graph& graph);

/// Goes by the tuples, with no code of the kernels. Returns what is wrong, if anything. Degrees of
/// another size are an Error.
std::optional<std::string> check_degrees(const Entries& edges, const VertexDegrees& degrees);

}  // namespace skerry
