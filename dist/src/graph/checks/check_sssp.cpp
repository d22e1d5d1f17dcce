// Graph500's rules for shortest paths:
//
//   1. Following parents leads from every reached vertex to the source, whose distance is 0.
//   2. Each vertex is as far beyond its parent as an input edge between them weighs.
//   3. No input edge gives a vertex a shorter distance, or leads from a reached vertex to one that
//      is not.

#include <cmath>

#include "graph/checks/find_astray.hpp"
#include "graph/checks/path_rounding.hpp"
#include "graph/checks/verifier.hpp"
#include "layout/entry_values.hpp"
#include "skerry/sssp.hpp"

namespace skerry {
namespace {

using namespace detail;

struct Node {
  double distance;
  Index parent;
};

void check_nodes(Verifier& verifier, const SearchTree<>& tree) {
  for (std::size_t i = 0; i < verifier.size(); ++i) {
    const Index vertex = verifier.vertex_at(i);
    const auto [distance, parent] = Node{tree.distances[i], tree.parents[i]};
    const bool is_sound = vertex == tree.source ? parent == vertex && distance == 0
                          : parent == unreached ? distance == highest<double>
                                                : parent >= 0 && parent < tree.partition.size() &&
                                                      std::isfinite(distance);
    if (!is_sound)
      verifier.complain("index {} cannot have the parent {} and the distance {}", vertex, parent,
                        distance);
  }
}

Index check_edges(Verifier& verifier, const Entries& edges, const SearchTree<>& tree) {
  const PathRounding precision(tree);
  const double epsilon = precision.epsilon;
  Buffer<Node> nodes = verifier.piece<Node>();
  parallel_for(edges.context.threads(), nodes.size(), [&](std::size_t i) {
    nodes[i] = {tree.distances[i], tree.parents[i]};
  });
  Buffer<bool> witnessed = verifier.piece<bool>();
  const EntryValues<double> weights(edges);
  const auto visit = [&](std::size_t i, Node at_row, Node at_column, auto& tell) {
    const auto follow = [&](Index u, Node from, Index v, Node to, double weight) {
      if (from.parent == unreached || weight == highest<double>) return;
      const double through = from.distance + weight;
      const double rounding =
          2 * epsilon * std::abs(from.distance) + 2 * epsilon * std::abs(weight) + precision.least;
      if (to.parent == unreached || !(to.distance <= through + rounding))
        verifier.complain("index {} has the distance {}, but {} by way of index {}", v, to.distance,
                          through, u);
      if (to.parent == u && to.distance >= through - rounding) tell(v, u);
    };
    const Tuple edge = edges.tuples[i];
    const double weight = weights(i, false);
    follow(edge.row(), at_row, edge.column(), at_column, weight);
    if (edges.symmetry != Symmetry::general && !edge.is_loop())
      follow(edge.column(), at_column, edge.row(), at_row, weights(i, true));
    return !edge.is_loop() && at_row.parent != unreached;
  };
  const Index traversed = verifier.for_each(
      edges.tuples, nodes, visit, [&](LocalIndex position, Index) { witnessed[position] = true; });
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (witnessed[i] || nodes[i].parent == unreached || verifier.vertex_at(i) == tree.source)
      continue;
    verifier.complain("no edge from its parent {} gives index {} the distance {}", nodes[i].parent,
                      verifier.vertex_at(i), nodes[i].distance);
  }
  return verifier.world().sum(traversed);
}

}  // namespace

PathVerdict check_sssp(const Entries& edges, const SearchTree<>& tree) {
  Verifier verifier(edges, tree.partition, {tree.distances.size(), tree.parents.size()});
  require(tree.source >= 0 && tree.source < edges.rows, "the tree's source is no vertex");
  check_nodes(verifier, tree);
  if (Verdict fault = verifier.verdict()) return {fault};
  if (const auto astray = find_astray(edges.context, tree.partition, tree.source, tree.parents))
    verifier.complain("the parents of index {} never lead to the source", *astray);
  const Index traversed = check_edges(verifier, edges, tree);
  return {verifier.verdict(), traversed};
}

}  // namespace skerry
