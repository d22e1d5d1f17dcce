#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "skerry/graph.hpp"
#include "skerry/variants.hpp"
#include "skerry/vertex_values.hpp"

namespace skerry {

/// A vertex at which jumps land, with its weight among them.
struct Jump {
  Jump(Vertex vertex, double value) : vertex(std::move(vertex)), value(value) {}
  Jump(const VertexValue<double>& ranked) : Jump(ranked.vertex, ranked.value) {}

  Vertex vertex;
  double value;
};

struct PageRankOptions {
  /// The chance to follow an edge, in [0, 1).
  double damping = 0.85;
  /// Of the L1 change in one iteration: 1e-9 by default, and 1e-6 in single precision.
  std::optional<double> tolerance{};
  /// Exactly so many plain iterations, whatever the tolerance. They start as the jumps land.
  std::optional<int> iterations{};
  /// By default twice what the damping should need.
  std::optional<int> most_iterations{};
  /// Where jumps land and sinks lead, with weights, the same on all ranks. By default anywhere.
  std::vector<Jump> personal{};
  /// By default the one that the graph's plan names, or else the first that can serve.
  std::optional<PageRankVariant> variant{};
  bool single_precision = false;
  /// Each distinct edge counts once, as LDBC Graphalytics defines it.
  bool unweighted = false;

  /// Throws an Error that names a setting that is out of range. It does not communicate.
  void require_valid() const;
};

struct PageRankSummary {
  int iterations = 0;
  double residual = 0;     ///< The L1 change in the last of them.
  bool converged = false;  ///< Only a fixed number of iterations can end without.
};

/// A vertex passes its rank on in proportion to the weights of its edges, and is a sink if they add
/// up to 0. Repeated edges add, or count once if there are no weights. Loops count, and the ranks
/// add up to 1. The graph need not outlive it. Every call but `variant` is collective.
class PageRank {
 public:
  /// Throws an Error for options out of range, a variant that cannot serve them or the device, or
  /// a weight that is negative, infinite, NaN or complex.
  explicit PageRank(const Graph& graph, PageRankOptions options = {});
  PageRank(PageRank&&) noexcept;
  PageRank& operator=(PageRank&&) noexcept;
  ~PageRank();

  PageRankVariant variant() const;
  /// Starts anew. Throws an Error of `Fault::check_failed` if it misses its tolerance, after which
  /// `ranks` has the last iteration's.
  PageRankSummary run();
  /// The last run's result, or an Error before the first.
  VertexValues<double> ranks() const;

  // Not promised.
  class Iteration;

 private:
  PageRankVariant variant_;
  std::unique_ptr<Iteration> iteration_;
};

/// Collective. One run.
VertexValues<double> pagerank(const Graph& graph, const PageRankOptions& options = {});

/// Collective. Iterates on the tuples, with no code of the kernels. Returns what is wrong, if
/// anything. Ranks of another size are an Error.
std::optional<std::string> check_pagerank(const Entries& edges, const VertexValues<double>& ranks,
                                          const PageRankOptions& options = {});

}  // namespace skerry
