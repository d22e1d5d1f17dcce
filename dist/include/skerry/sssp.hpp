#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "skerry/graph.hpp"
#include "skerry/search_tree.hpp"
#include "skerry/variants.hpp"

namespace skerry {

struct SsspOptions {
  /// By default the one that the graph's plan names, or else the first that takes its weights.
  std::optional<SsspVariant> variant{};
  bool single_precision = false;
  /// Of the buckets of `delta-stepping`. By default it follows from the weights and the degrees.
  std::optional<double> bucket_width{};
  /// How many runs to expect. For many, the ranks may keep a second list of the edges.
  std::int64_t expected_runs = 1;
};

/// Shortest paths in one graph: prepared once, and then run from any number of sources. A missing
/// weight is 1. The graph need not outlive it. All but the two accessors is collective.
class Sssp {
 public:
  /// Throws an Error that names an edge whose weight is NaN, is beyond the precision, or is
  /// negative under `delta-stepping`.
  explicit Sssp(const Graph& graph, SsspOptions options = {});
  Sssp(Sssp&&) noexcept;
  Sssp& operator=(Sssp&&) noexcept;
  ~Sssp();

  SsspVariant variant() const;
  /// None under `bellman-ford`.
  std::optional<double> bucket_width() const;

  /// Resets all state, searches, and returns the rounds that it
  /// took. Each rank then has its vertices' distances and parents, in the original labels and
  /// order, in its device's memory. A negative cycle within reach is an Error that names a vertex
  /// on it. So are a distance that overflows, and a source that is no vertex.
  int run(const Vertex& source);

  /// The last run's result, or an Error before the first.
  SearchTree<> tree() const;

  // For AllPairs; not promised.

  /// Searches from all vertices at once, and leaves no tree. These are Johnson's potentials: adding
  /// that of its start to each edge's weight, and subtracting that of its end, leaves none
  /// negative.
  VertexValues<double> potentials();

  class Search;

 private:
  IdTable ids_;
  std::unique_ptr<Search> search_;
};

/// Collective. One search, from an id or a name; for many, prepare an Sssp. An unknown one is an
/// Error, as is an id where the vertices have names.
SearchTree<VertexId> sssp(const Graph& graph, VertexId source, SsspOptions options = {});
SearchTree<std::string> sssp(const Graph& graph, const VertexName& source,
                             SsspOptions options = {});

/// What a check of shortest paths found.
struct PathVerdict {
  std::optional<std::string> fault;  ///< What is wrong, if anything.
  /// The tuples that are no loops and start at a reached vertex, repeats included.
  Index edges = 0;
};

/// Collective. Checks a tree against the tuples that its graph was built from, by Graph500's rules
/// and with no code of the search. A tree of another size is an Error.
PathVerdict check_sssp(const Entries& edges, const SearchTree<>& tree);

}  // namespace skerry
