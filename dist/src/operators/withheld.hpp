#pragma once

#include "operators/engine.hpp"

namespace skerry::detail {

/// While a Relaxation has a Cutoff, most ghosts have no edge so light that it would end on this
/// side of it. Those hear nothing of their owners' distances until the search gets there, and then
/// all at once.
class Withheld {
 public:
  /// Collective. Gives each route to the ghost of a source the weight of its lightest edge.
  Withheld(const LocalGraph& graph, const Adjacency& outgoing, BlockSide sources,
           GhostExchange& exchange);

  void forget();
  void note(LocalIndex own, double distance) { distances_[own] = distance; }

  /// Collective. Lowers the ghosts' values to what was noted, without making them wait. Those of
  /// the targets hear too, and so need not look for a distance that their owners have.
  void deliver(VertexData& values);

 private:
  const LocalGraph& graph_;
  Buffer<double> distances_;
  Buffer<std::byte> packed_;
  Buffer<std::byte> arrived_;
};

}  // namespace skerry::detail
