#pragma once

#include <limits>

#include "support/graphs.hpp"

namespace skerry::test {

inline constexpr double far = std::numeric_limits<double>::infinity();

struct WeightedEdge {
  Index from;
  Index to;
  double weight;
};

/// A whole small graph with weights, which every rank holds.
struct WeightedGraph {
  Index vertices;
  bool directed;
  std::vector<WeightedEdge> edges;

  /// An undirected edge is there once each way.
  std::vector<WeightedEdge> arcs() const;
};

/// With whole weights from 0 to 10, so that every sum is exact.
WeightedGraph weighted(const PlainGraph& graph);
/// Directed, with many weights below 0 but with the same weight on every cycle.
WeightedGraph tilted(const WeightedGraph& graph);

Entries deal(const Context& context, const WeightedGraph& graph);

/// The serial reference. No negative cycle may be within reach.
std::vector<double> serial_distances(const WeightedGraph& graph, Index source);

}  // namespace skerry::test
