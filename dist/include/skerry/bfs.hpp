#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "skerry/graph.hpp"
#include "skerry/variants.hpp"

namespace skerry {

/// A search's result for this rank's piece of the vertices, by position, in indices.
struct BfsTree {
  Partition partition;
  Index source;
  Buffer<Index> parents;  ///< The source is its own parent; `unreached` if there is none.
  Buffer<Index> levels;   ///< Empty if the search kept none.
};

/// What a search found and what it cost, over all ranks.
struct BfsSummary {
  Index reached = 0;
  Index depth = 0;  ///< The highest level.
  std::uint64_t edges_examined = 0;
  Traffic sent{};
};

struct BfsOptions {
  /// By default the plan's, or else `direction_optimizing`.
  std::optional<BfsVariant> variant{};
  /// Parents take 8 bytes on the way, as they must past 2^31 vertices, even if 4 would do. For
  /// tests; not promised.
  bool wide_labels = false;
};

/// Breadth-first searches of one graph: prepared once, and then run from any number of sources.
/// It shares the graph, which need not outlive it. Every call but `variant` is collective.
class Bfs {
 public:
  enum class Record { parents, parents_and_levels };

  /// Throws an Error if the memory, the host's or the device's, cannot be had.
  explicit Bfs(const Graph& graph, BfsOptions options = {});
  Bfs(Bfs&&) noexcept;
  Bfs& operator=(Bfs&&) noexcept;
  ~Bfs();

  BfsVariant variant() const;

  /// Resets all state and searches from the vertex with index `source`. When it returns, each rank
  /// has its vertices' parents, in the original labels and order, in its device's memory. An index
  /// that is no vertex is an Error.
  BfsSummary run(Index source, Record record = Record::parents_and_levels);

  /// A copy of the last run's result, or an Error before the first.
  BfsTree tree() const;

 private:
  class Search;
  std::unique_ptr<Search> search_;
};

/// This rank's part of a search tree, in the input's own ids, which ascend.
struct BfsResult {
  std::vector<VertexId> vertices;
  std::vector<Index> levels;      ///< `unreached` where the search did not get.
  std::vector<VertexId> parents;  ///< Likewise.
  BfsSummary summary;
};

/// Collective. One search, from the vertex with the id `source`. For many, prepare a Bfs. An
/// unknown id is an Error, as is a graph whose vertices have names.
BfsResult bfs(const Graph& graph, VertexId source);

/// Collective. The indices of `count` random vertices that have an edge to another, or of all such
/// if they are fewer. They depend on the seed alone, not on the ranks.
std::vector<Index> draw_sources(const Entries& edges, std::size_t count, std::int64_t seed = 1);

/// What a check of a search tree found.
struct BfsVerdict {
  std::optional<std::string> fault;  ///< What is wrong, if anything.
  int broken_rule = 0;  ///< The lowest of Graph500's five rules that the tree breaks, or 0.
  /// The tuples that are no loops and start at a reached vertex, repeats included.
  Index edges = 0;
};

/// Collective. Checks a tree with levels against the tuples that its graph was built from, by a
/// method that shares nothing with the search. A tree of another size is an Error.
BfsVerdict check_bfs(const Entries& edges, const BfsTree& tree);

}  // namespace skerry
