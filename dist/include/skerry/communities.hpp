#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "skerry/graph.hpp"
#include "skerry/operator_use.hpp"
#include "skerry/variants.hpp"
#include "skerry/vertex_values.hpp"

// Everything here but `operators` and `require_valid` is collective, and ignores direction: each
// edge is a tie, whose weight is its strength. Repeated edges add up, but in a graph without
// weights they count once with their opposites.
namespace skerry {

struct CommunityOptions {
  CommunityVariant variant = CommunityVariant::leiden;
  /// From 0 up. A higher one gives smaller communities.
  double resolution = 1;
  /// Leiden and Louvain start so often, each time from their last answer, and once by default.
  /// Label propagation takes so many rounds, and 10 by default.
  std::optional<int> iterations{};
  /// The same seed and plan give the same answer.
  std::int64_t seed = 1;

  /// Throws an Error that names a setting which is out of range.
  void require_valid() const;
};

struct CommunitySummary {
  Index communities = 0;
  double modularity = 0;  ///< At the options' resolution; 0 if no tie has any weight.
  Index levels = 0;       ///< The graphs that it has worked on, or label propagation's rounds.
};

/// Groups the vertices that are tied more closely than chance would have it. The graph need not
/// outlive it.
class Communities {
 public:
  /// It keeps its own copy of the ties. Throws an Error that names an edge whose weight is
  /// negative, infinite, NaN or complex.
  explicit Communities(const Graph& graph, const CommunityOptions& options = {});
  Communities(Communities&&) noexcept;
  Communities& operator=(Communities&&) noexcept;
  ~Communities();

  /// What to plan for.
  static std::vector<OperatorUse> operators(bool has_weights);

  /// Starts anew.
  CommunitySummary run();

  /// The last run's result, or an Error before the first: the least index in each vertex's
  /// community, or the index that label propagation has brought it.
  VertexValues<Index> labels() const;

  // Not promised.
  class Method;

 private:
  std::unique_ptr<Method> method_;
};

/// One run.
VertexValues<Index> communities(const Graph& graph, const CommunityOptions& options = {});

/// Goes by the tuples, with no code of the kernels. It holds the labels to the `modularity`,
/// Leiden's communities to being connected, and label propagation to its rule. Returns what is
/// wrong, if anything. Labels of another size are an Error.
std::optional<std::string> check_communities(const Entries& edges,
                                             const VertexValues<Index>& labels, double modularity,
                                             const CommunityOptions& options = {});

}  // namespace skerry
