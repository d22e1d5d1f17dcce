#include "skerry/degrees.hpp"

#include "skerry/operators.hpp"

namespace skerry {

VertexDegrees degrees(const Graph& graph) {
  const auto count = [&](const Edges<>& edges) {
    VertexArray<Index> degree(graph);
    neighbor_reduce<Reduction::sum>(edges, SKERRY_EDGE((), { return 1L; }),
                                    SKERRY_VERTEX((degree), { degree[v] = value; }));
    return by_vertex(graph, SKERRY_VERTEX((degree), { return degree[v]; }));
  };
  const Edges<> edges(graph);
  return {count(edges), count(edges.reversed())};
}

}  // namespace skerry
