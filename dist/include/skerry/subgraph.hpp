#pragma once

#include <optional>
#include <span>
#include <string>

#include "skerry/graph.hpp"
#include "skerry/vertex_values.hpp"

// Everything here is collective. A set of *members* has a value other than 0 for each of its
// vertices, as `mis` gives it, or `by_vertex` of any test.
namespace skerry {

/// The members, under their own ids or names, with all edges between them and their weights.
/// Members of another size are an Error.
Entries subgraph(const Entries& edges, const VertexValues<Index>& members);

/// The same, laid out by the graph's plan.
Graph subgraph(const Graph& graph, const VertexValues<Index>& members);

/// The members of the largest weak component; of several, that with the least index.
VertexValues<Index> largest_component(const Graph& graph);

/// Those that bear the commonest of some `labels`, such as of strong components or communities.
VertexValues<Index> largest_group(const Context& context, const VertexValues<Index>& labels);

/// Those whose core number is at least k.
VertexValues<Index> k_core(const Graph& graph, Index k);

/// Those that any rank lists. An index beyond the graph is an Error.
VertexValues<Index> listed_vertices(const Graph& graph, std::span<const Index> indices);

/// Those that a file lists: an id or a name on each line, or in a table's column with a
/// title such as `vertex`. One that the graph does not have is an Error that names it.
VertexValues<Index> read_vertices(const Graph& graph, const std::string& path);

/// Holds a subgraph's tuples to those of the graph, by their ids. Returns what is wrong, if
/// anything.
std::optional<std::string> check_subgraph(const Entries& edges, const VertexValues<Index>& members,
                                          const Entries& subgraph);

}  // namespace skerry
