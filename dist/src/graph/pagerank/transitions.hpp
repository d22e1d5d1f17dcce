#pragma once

#include "operators/local_graph.hpp"

namespace skerry::detail {

/// How a random walk moves. Its chance to take an edge is the edge's weight, or 1 if there are
/// none, times the fraction of its source.
struct Transitions {
  Adjacency incoming;
  std::optional<Type> weights{};
  // Of the own vertices.
  Buffer<double> fractions{};  ///< 0 for a sink.
  Buffer<double> strengths{};  ///< The weight that leaves each, as a share of all.
};

/// Collective. Each distinct edge counts once.
Transitions plain_transitions(const Graph& graph, const LocalGraph& local);

/// Collective. Repeated edges add. The weights get the `type`, or by default the narrowest that
/// holds them exactly. Throws an Error that names a weight that no walk can follow.
Transitions weighted_transitions(const Graph& graph, const LocalGraph& local,
                                 std::optional<Type> type);

}  // namespace skerry::detail
