#pragma once

#include "skerry/greedy.hpp"

namespace skerry {

class Greedy::Pass {
 public:
  virtual ~Pass() = default;
  /// A vertex's random key is mix(salt + index). Returns the rounds.
  virtual int run(std::uint64_t salt) = 0;
  virtual VertexValues<Index> choices() = 0;
};

namespace detail {

/// These take an undirected graph. The first is fused, and needs a grid of one column.
std::unique_ptr<Greedy::Pass> greedy_by_windows(const Graph& graph, GreedyGoal goal);
std::unique_ptr<Greedy::Pass> greedy_by_offers(const Graph& graph, GreedyGoal goal);

}  // namespace detail
}  // namespace skerry
