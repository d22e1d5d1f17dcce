#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "skerry/graph.hpp"
#include "skerry/operator_use.hpp"
#include "skerry/vertex_values.hpp"

// Everything here but `operators` is collective, and ignores direction, loops and repeated edges.
namespace skerry {

/// Finds each vertex's core number: the largest k for which it lies in a subgraph whose vertices
/// all have k neighbours or more. The graph need not outlive it.
class Cores {
 public:
  /// Of a directed graph it makes an undirected copy.
  explicit Cores(const Graph& graph);
  Cores(Cores&&) noexcept;
  Cores& operator=(Cores&&) noexcept;
  ~Cores();

  /// What to plan for.
  static std::vector<OperatorUse> operators();

  /// Starts anew, and returns the rounds that it took.
  Index run();

  /// The last run's result, or an Error before the first.
  VertexValues<Index> numbers() const;

 private:
  class Peeling;
  std::unique_ptr<Peeling> peeling_;
};

/// One run.
VertexValues<Index> cores(const Graph& graph);

/// Goes by the tuples, with no code of the kernels. Returns what is wrong, if anything. Numbers of
/// another size are an Error.
std::optional<std::string> check_cores(const Entries& edges, const VertexValues<Index>& numbers);

}  // namespace skerry
