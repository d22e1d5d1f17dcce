#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "skerry/graph.hpp"
#include "skerry/vertex_values.hpp"

// Everything here is collective, and ignores direction and loops.
namespace skerry {

enum class GreedyGoal {
  /// Colours from 0 that no two neighbours share, by Jones and Plassmann, largest degree first.
  coloring,
  /// 1 for the members of a maximal independent set, by Luby, smallest degree first; else 0.
  independent_set,
};

/// Gives in parallel what a greedy pass over the vertices would. The seed breaks ties of degree,
/// and the answer depends on nothing else: not on the grid, the order, the threads or the device.
/// The graph need not outlive it.
class Greedy {
 public:
  /// Of a directed graph it makes an undirected copy. It is fastest on a grid of one column.
  Greedy(const Graph& graph, GreedyGoal goal);
  Greedy(Greedy&&) noexcept;
  Greedy& operator=(Greedy&&) noexcept;
  ~Greedy();

  /// Starts anew, and returns the rounds that it took.
  int run(std::int64_t seed = 1);
  /// A copy of the last run's result, or an Error before the first.
  VertexValues<Index> choices() const;

  // Not promised.
  class Pass;

 private:
  std::unique_ptr<Pass> pass_;
};

/// One run of each.
VertexValues<Index> color(const Graph& graph, std::int64_t seed = 1);
VertexValues<Index> mis(const Graph& graph, std::int64_t seed = 1);

/// These go through the tuples, with no code of the kernels, and return what is wrong, if anything.
/// A result of another size is an Error.
std::optional<std::string> check_coloring(const Entries& edges, const VertexValues<Index>& colors);
std::optional<std::string> check_mis(const Entries& edges, const VertexValues<Index>& members);

}  // namespace skerry
