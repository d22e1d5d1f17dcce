#pragma once

#include <optional>
#include <string>
#include <vector>

#include "skerry/bfs.hpp"
#include "skerry/sssp.hpp"

// Everything here is collective, and gives its answer to every rank. All but `shortest_paths`
// answers in indices. A tree must come from the same ranks. What is no vertex is an Error.
namespace skerry {

/// The vertices from a tree's source to the `target`, or none if that was not reached.
std::vector<Index> route_to(const Context& context, const SearchTree<>& tree, const Vertex& target);

/// Infinite if it was not reached.
double distance_to(const Context& context, const SearchTree<>& tree, const Vertex& target);

/// Its vertices are spelt as in a SearchTree.
template <class Spelling>
struct BasicPath {
  double length;
  std::vector<Spelling> vertices;
};

using Path = BasicPath<Index>;

/// The shortest paths that visit no vertex twice: prepared once, and then run between any two. The
/// graph need not outlive it. It is fastest on one rank.
class PathFinder {
 public:
  /// It makes a reversed copy of a graph that is directed, or whose grid has several columns. If
  /// the graph's device has no double precision, the copy is on the CPU. A weight that is no number
  /// is an Error.
  explicit PathFinder(const Graph& graph);

  /// The `count` shortest, shortest first; or all that there are. A negative cycle from which the
  /// target can be reached is an Error. So are a length that overflows, and a path whose weights
  /// vanish beside the negative length of the first.
  std::vector<Path> run(const Vertex& source, const Vertex& target, std::size_t count) const;

 private:
  bool has_negative_;
  Graph reversed_;
};

/// One run, between ids or between names, in which it answers.
std::vector<BasicPath<VertexId>> shortest_paths(const Graph& graph, VertexId source,
                                                VertexId target, std::size_t count);
std::vector<BasicPath<std::string>> shortest_paths(const Graph& graph, const VertexName& source,
                                                   const VertexName& target, std::size_t count);

/// Writes a table with a header and then each path's length and vertices, as `write_vertex_table`
/// spells a `.tsv` or a `.csv`. All ranks must give the same paths.
void write_paths(const IdTable& ids, const std::vector<Path>& paths, const std::string& path);

/// Checks against the tuples that these are distinct loopless paths between the ends, with their
/// true lengths and in order. It cannot tell that none is missing. Returns what is wrong, if
/// anything.
std::optional<std::string> check_paths(const Entries& edges, const Vertex& source,
                                       const Vertex& target, const std::vector<Path>& paths);

}  // namespace skerry
