#pragma once

#include <memory>
#include <optional>
#include <string>

#include "skerry/graph.hpp"
#include "skerry/variants.hpp"
#include "skerry/vertex_values.hpp"

// Everything here but `variant` is collective.
namespace skerry {

/// Labels each vertex with the least index in its weak component. The graph need not outlive it.
class Components {
 public:
  /// By default the variant is the plan's, or else `union_find`. It works on `undirected()`, unless
  /// that variant expects too few runs to repay such a copy.
  explicit Components(const Graph& graph, std::optional<ComponentsVariant> variant = {},
                      double expected_runs = 1e6);
  Components(Components&&) noexcept;
  Components& operator=(Components&&) noexcept;
  ~Components();

  ComponentsVariant variant() const;
  /// Starts anew, and returns the rounds that it took.
  int run();
  /// The last run's result, or an Error before the first.
  VertexValues<Index> labels() const;

  // Not promised.
  class Method;
  static bool repays_mirroring(double runs) { return runs >= 5; }

 private:
  ComponentsVariant variant_;
  std::unique_ptr<Method> method_;
};

/// One run.
VertexValues<Index> components(const Graph& graph);

/// Each component's size at the vertex that is its label, and 0 at the others. A label that is no
/// vertex is an Error.
VertexValues<Index> component_sizes(const Context& context, const VertexValues<Index>& labels);

/// Contracts the tuples at random, with no code of the kernels. Returns what is wrong, if anything.
/// Labels of another size are an Error.
std::optional<std::string> check_components(const Entries& edges,
                                            const VertexValues<Index>& labels);

}  // namespace skerry
