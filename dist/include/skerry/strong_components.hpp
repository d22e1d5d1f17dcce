#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "skerry/graph.hpp"
#include "skerry/operator_use.hpp"
#include "skerry/variants.hpp"
#include "skerry/vertex_values.hpp"

// Everything here but `operators` and `variant` is collective.
namespace skerry {

/// Labels each vertex with the least index in its strong component: of those that it reaches and
/// that reach it. An undirected graph's are its weak ones, which `Components` finds sooner. The
/// graph need not outlive it.
class StrongComponents {
 public:
  /// By default the variant is `depth_first` on the CPU. On another device that one is an Error.
  explicit StrongComponents(const Graph& graph, std::optional<StrongVariant> variant = {});
  StrongComponents(StrongComponents&&) noexcept;
  StrongComponents& operator=(StrongComponents&&) noexcept;
  ~StrongComponents();

  /// What to plan for.
  static std::vector<OperatorUse> operators();

  StrongVariant variant() const;
  /// Starts anew, and returns the rounds that it took.
  int run();
  /// The last run's result, or an Error before the first.
  VertexValues<Index> labels() const;

  // Not promised.
  class Method;

 private:
  StrongVariant variant_;
  std::unique_ptr<Method> method_;
};

/// One run, by whichever is fastest.
VertexValues<Index> strong_components(const Graph& graph);

/// Goes by the tuples, with no code of the kernels. Returns what is wrong, if anything. Labels of
/// another size are an Error.
std::optional<std::string> check_strong_components(const Entries& edges,
                                                   const VertexValues<Index>& labels);

}  // namespace skerry
