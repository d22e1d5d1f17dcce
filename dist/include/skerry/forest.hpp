#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "skerry/graph.hpp"
#include "skerry/operator_use.hpp"
#include "skerry/variants.hpp"

// Everything here but `operators` and `variant` is collective, and ignores direction and loops.
// Weights are lengths of any sign, and of repeated edges the lightest counts.
namespace skerry {

/// Finds the lightest edges that connect all that the graph does. Of equal ones the least ends
/// come first, so every plan gives the same forest. The graph need not outlive it.
class Forest {
 public:
  /// By default the variant is `kruskal` on the CPU. Throws an Error that names an edge whose
  /// weight is NaN or complex.
  explicit Forest(const Graph& graph, std::optional<ForestVariant> variant = {});
  Forest(Forest&&) noexcept;
  Forest& operator=(Forest&&) noexcept;
  ~Forest();

  /// What to plan for.
  static std::vector<OperatorUse> operators();

  ForestVariant variant() const { return variant_; }

  /// Starts anew, and returns the rounds that it took.
  int run();

  /// The last run's edges with their weights, as an undirected graph under the same ids; or an
  /// Error before the first. Each has its lesser end first, and they ascend over the ranks.
  Entries edges() const;

  // Not promised.
  class Method;

 private:
  ForestVariant variant_;
  std::unique_ptr<Method> method_;
  bool has_run_ = false;
};

/// One run.
Entries minimum_spanning_forest(const Graph& graph);

/// Goes by the tuples, with no code of the kernels. Returns what is wrong, if anything.
std::optional<std::string> check_forest(const Entries& edges, const Entries& forest);

}  // namespace skerry
