#pragma once

#include "skerry/pagerank.hpp"
#include "skerry/vertex_array.hpp"

namespace skerry::detail {

/// How a random walk moves. Its chance to take an edge is the edge's weight, or 1 if there are
/// none, times the fraction of its source.
struct Walk {
  EdgeView edges;
  // Of the own vertices, by place.
  Buffer<double> fractions{};  ///< 0 for a sink.
  Buffer<double> first_ranks{};
};

/// Collective. Repeated edges add, unless the options leave the weights out. Those are in the
/// narrowest type that holds them exactly, or in that of the ranks if it is narrower. Throws an
/// Error that names a weight that no walk can follow.
Walk walk_of(const Graph& graph, const PageRankOptions& options);

/// Collective. By place, 1 / (1 - damping × the chance to take the own loop): what a vertex's
/// change comes to once it has gone round that loop. Nothing if no loop is likely enough to matter.
std::optional<Buffer<double>> loop_gains(const Graph& graph, const Walk& walk, double damping);

/// Collective. One of a walk's arrays on the device.
template <class T>
VertexArray<T> array_from(const Graph& graph, const Buffer<double>& by_place) {
  VertexArray<T> array(make_array(graph.engine(), step_type_of<T>()));
  write_array(array.data(), [&](std::byte* bytes) { std::ranges::copy(by_place, as<T>(bytes)); });
  return array;
}

}  // namespace skerry::detail
