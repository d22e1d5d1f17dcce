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

// Everything here but `operators` and the accessors is collective. Weights are lengths, of repeated
// edges the lightest counts, and loops are ignored.
namespace skerry {

struct BetweennessOptions {
  /// Searches from just so many of the vertices that an edge leaves, and scales the sums up to
  /// estimate those of all. The seed draws them, whatever the plan.
  std::optional<Index> sample{};
  std::int64_t seed = 1;
  /// Divides by the number of pairs of other vertices.
  bool normalized = false;
  /// By default `by_source` if that can be, which is on the CPU of a single rank.
  std::optional<BetweennessVariant> variant{};
};

/// Adds up, for each vertex, its share of the shortest paths between any two others. In an
/// undirected graph each pair counts once. The graph need not outlive it.
class Betweenness {
 public:
  /// Throws an Error that names an edge whose weight is not positive.
  explicit Betweenness(const Graph& graph, const BetweennessOptions& options = {});
  Betweenness(Betweenness&&) noexcept;
  Betweenness& operator=(Betweenness&&) noexcept;
  ~Betweenness();

  /// What to plan for, with so many searches.
  static std::vector<OperatorUse> operators(double sources, bool has_weights);

  BetweennessVariant variant() const;
  /// Those that it searches from, ascending. Every rank has them all.
  const std::vector<Index>& sources() const;
  /// Whether they are all that an edge leaves.
  bool is_exact() const;

  /// Starts anew.
  void run();

  /// The last run's result, or an Error before the first.
  VertexValues<double> values() const;

 private:
  class Sums;
  std::unique_ptr<Sums> sums_;
};

/// One run.
VertexValues<double> betweenness(const Graph& graph, const BetweennessOptions& options = {});

/// Searches again from the same `sources`, by the tuples and with no code of the kernels. Returns
/// what is wrong, if anything. Values of another size are an Error.
std::optional<std::string> check_betweenness(const Entries& edges,
                                             const VertexValues<double>& values,
                                             const std::vector<Index>& sources,
                                             bool normalized = false);

}  // namespace skerry
