#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "skerry/graph.hpp"
#include "skerry/search_tree.hpp"
#include "skerry/variants.hpp"

namespace skerry {
namespace detail {
struct TreeArrays;
}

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

  /// Resets all state and searches. When it returns, each rank has its vertices' parents, in the
  /// original labels and order, in its device's memory. What is no vertex is an Error.
  BfsSummary run(const Vertex& source, Record record = Record::parents_and_levels);

  /// A copy of the last run's result, or an Error before the first.
  SearchTree<> tree() const;
  /// The same from a search that is done with, which on the CPU takes no copy.
  SearchTree<> into_tree() &&;

  /// The same where it lies, for which it may have to search again for the levels. Not promised.
  detail::TreeArrays arrays();

 private:
  class Search;
  std::unique_ptr<Search> search_;
};

/// Collective. One search, from an id or a name; for many, prepare a Bfs. An unknown one is an
/// Error, as is an id where the vertices have names.
SearchTree<VertexId> bfs(const Graph& graph, VertexId source);
SearchTree<std::string> bfs(const Graph& graph, const VertexName& source);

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
BfsVerdict check_bfs(const Entries& edges, const SearchTree<>& tree);

}  // namespace skerry
