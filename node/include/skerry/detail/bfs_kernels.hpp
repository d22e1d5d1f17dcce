#pragma once

#include <cstddef>
#include <cstdint>

#include "skerry/detail/bfs_graph.hpp"
#include "skerry/detail/device.hpp"

namespace skerry::detail {

/// A row that a rank has reached, with the parent that it offers. This is what a fold carries.
template <class Label>
struct Discovery {
  LocalIndex row;
  Label parent;
};

/// Running totals since a search began. `bfs_common.cl` has the same layout.
struct BfsCounters {
  std::uint64_t found_edges;    ///< Outgoing edges of the own vertices found; estimated by `tally`.
  std::uint64_t examined;       ///< Edges looked at.
  std::uint64_t settled_edges;  ///< `found_edges` at the last `settle_own`.
  LocalIndex settled;           ///< `found` then.
  LocalIndex found;             ///< Own vertices.
  LocalIndex queued;
  // Where `advance_thin_levels` stopped.
  LocalIndex frontier_begin;
  LocalIndex frontier_edges;
  std::int32_t depth;
};

/// What changes during a search.
struct BfsState {
  /// `arrivals` bounds the discoveries that other ranks send here in one level.
  BfsState(Device& device, const BfsGraph& graph, std::size_t arrivals);

  /// The bytes that the arrays take for a piece of so many `vertices`.
  static std::size_t footprint(const BfsGraph& graph, std::size_t vertices, std::size_t arrivals);

  std::size_t discovery_bytes;

  /// The rows that need no parent any more. Other ranks' pieces may lag behind their owners.
  Array<Word> visited;
  /// Columns that were visited before this level, the frontier among them. Any of them that
  /// has an edge to an unvisited row is in the frontier, so older ones need no clearing.
  Array<Word> settled;
  Array<LocalIndex> queue;     ///< Own places, frontier after frontier.
  Array<LocalIndex> sources;   ///< The frontier of the grid column, as columns.
  Array<LocalIndex> replicas;  ///< The frontier of the grid row, as rows.
  Array<std::byte> parents;    ///< Labels by place.
  Array<std::int32_t> levels;  ///< By place.
  Array<std::byte> outbox;     ///< Discoveries in other ranks' pieces.
  Array<LocalIndex> posted;    ///< How much of each piece's part of the outbox is filled.
  Array<std::byte> inbox;
  Array<BfsCounters> counters;
  Array<Index> tree_parents;  ///< The result, by position.
  Array<Index> tree_levels;
};

/// The source of a search, as one rank sees it.
struct BfsRoot {
  static constexpr LocalIndex elsewhere = ~LocalIndex{0};

  Index label = 0;
  LocalIndex position = elsewhere;
  LocalIndex place = elsewhere;  ///< Also `elsewhere` if the source has no edges.
};

/// How a step records what it finds.
struct BfsStep {
  std::int32_t depth;  ///< The level of the vertices found.
  /// Whether to queue and count them. If not, `tally` and `list_frontier` recover them.
  bool listed;
};

/// A level that is about to run.
struct BfsLevel {
  std::int32_t depth;   ///< Of its frontier.
  std::uint64_t edges;  ///< The frontier's, in the mean block.
  Extent queued;        ///< The own frontier, if it is listed.
  bool needs_settled;   ///< Whether what earlier levels have settled still counts.
};

/// Levels that run without the search's seeing each.
struct ThinLevels {
  Extent frontier;  ///< The first one's, in the queue.
  std::uint64_t edges;
  std::int32_t depth;        ///< Of the vertices that it finds.
  std::uint64_t most_edges;  ///< They end before a frontier with more.
  std::int32_t most_levels;
};

/// The steps of a breadth-first search on one rank. Kernels may run after their call returns.
class BfsKernels {
 public:
  virtual ~BfsKernels() = default;

  /// Whether reading the counters makes the host wait for the device.
  virtual bool runs_behind() const { return false; }

  /// Resets the state and queues the root.
  virtual void start(const BfsRoot& root, bool with_levels) = 0;

  /// Goes on with a search that another processor's kernels have started on the same state.
  virtual void resume(bool /*with_levels*/) {}
  virtual void begin(const BfsLevel& /*level*/) {}

  /// Top-down: visits the rows from `first_place` on that the listed columns have edges to.
  /// `edges` is about how many those columns have in this block.
  virtual void push(const Array<LocalIndex>& columns, Extent range, std::uint64_t edges,
                    LocalIndex first_place, BfsStep step) = 0;

  /// Bottom-up: each unvisited row of a piece, before `end_place`, looks for a settled column.
  virtual void pull(int piece, LocalIndex end_place, std::int32_t depth) = 0;

  /// One level by the graph's stencil, a step at a time, from a range of the queue.
  virtual void advance_stencil(Extent frontier, std::int32_t depth) = 0;

  /// The edges of a frontier for `advance_thin_levels`, if these kernels have that.
  virtual std::optional<std::uint64_t> most_thin_edges() const { return std::nullopt; }
  /// On a single rank, runs levels one after another while they stay thin.
  virtual void advance_thin_levels(const ThinLevels& /*levels*/) {}

  /// These replace the parents in a range of the queue, or of the outbox, by the smallest label
  /// among each row's settled columns.
  virtual void minimize_own_parents(Extent range) = 0;
  virtual void minimize_posted_parents(Extent range) = 0;

  /// Takes in a range of the inbox. Unless the step is listed, no row in it may have been visited
  /// before this level. With `keep_smallest`, the range names no row twice, and a
  /// row found in this level keeps the smaller of two parents.
  virtual void accept(Extent range, BfsStep step, bool keep_smallest) = 0;

  /// Sets bit `offset + i` for each i in a range of `list`.
  virtual void mark(Array<Word>& bitmap, const Array<LocalIndex>& list, Extent range,
                    LocalIndex offset) = 0;

  /// Settles every own vertex that is visited.
  virtual void settle_own() = 0;
  /// These count, or queue, the own vertices that are visited but not settled.
  virtual void tally() = 0;
  virtual void list_frontier() = 0;

  /// Writes the result in the original order.
  virtual void finish(const BfsRoot& root) = 0;
};

}  // namespace skerry::detail
