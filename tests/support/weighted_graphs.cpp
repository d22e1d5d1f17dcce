#include "support/weighted_graphs.hpp"

#include "skerry/detail/arithmetic.hpp"

namespace skerry::test {

using detail::to_size;

std::vector<WeightedEdge> WeightedGraph::arcs() const {
  std::vector<WeightedEdge> all = edges;
  if (directed) return all;
  for (const auto& [from, to, weight] : edges) all.push_back({to, from, weight});
  return all;
}

WeightedGraph weighted(const PlainGraph& graph) {
  WeightedGraph result{graph.vertices, graph.directed, {}};
  for (const Tuple edge : graph.edges) {
    const auto weight = static_cast<double>(detail::mix(result.edges.size()) % 11);
    result.edges.push_back({edge.row(), edge.column(), weight});
  }
  return result;
}

WeightedGraph tilted(const WeightedGraph& graph) {
  WeightedGraph result{graph.vertices, true, graph.arcs()};
  for (auto& [from, to, weight] : result.edges) weight += static_cast<double>(from % 9 - to % 9);
  return result;
}

Entries deal(const Context& context, const WeightedGraph& graph) {
  std::vector<Tuple> tuples;
  std::vector<double> weights;
  for (std::size_t i = to_size(context.world().rank()); i < graph.edges.size();
       i += to_size(context.world().size())) {
    tuples.emplace_back(graph.edges[i].from, graph.edges[i].to);
    weights.push_back(graph.edges[i].weight);
  }
  return {context,
          graph.vertices,
          graph.vertices,
          graph.directed ? Symmetry::general : Symmetry::symmetric,
          Buffer<Tuple>(tuples),
          Buffer<double>(weights)};
}

std::vector<double> serial_distances(const WeightedGraph& graph, Index source) {
  std::vector<double> distances(to_size(graph.vertices), far);
  distances[to_size(source)] = 0;
  const std::vector<WeightedEdge> arcs = graph.arcs();
  for (bool has_changed = true; std::exchange(has_changed, false);) {
    for (const auto& [from, to, weight] : arcs) {
      if (distances[to_size(from)] + weight >= distances[to_size(to)]) continue;
      distances[to_size(to)] = distances[to_size(from)] + weight;
      has_changed = true;
    }
  }
  return distances;
}

}  // namespace skerry::test
