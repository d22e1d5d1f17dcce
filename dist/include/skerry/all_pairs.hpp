#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "skerry/distance_rows.hpp"
#include "skerry/graph.hpp"
#include "skerry/variants.hpp"

namespace skerry {

struct ApspOptions {
  /// By default the one that the graph's plan names, or else `sssp`.
  std::optional<ApspVariant> variant{};
  bool single_precision = false;
  /// They come from the searches of `sssp`, which a dense variant then runs as well.
  bool predecessors = false;
};

/// Over all ranks.
struct ApspSummary {
  Index rounds = 0;  ///< The waves of sources, or the squarings.
  Index tile_products = 0;
  /// Whether the tiles passed through the device in blocks, and what the copies then came to.
  bool streamed_tiles = false;
  double copy_seconds = 0;
  Index bytes_copied = 0;
};

/// The distances between all pairs of vertices. Without weights each is 1, and a distance that
/// overflows is an Error. It shares the graph, which need not outlive it. Every call but `variant`
/// is collective.
class AllPairs {
 public:
  /// Throws an Error that names a vertex on a negative cycle, or an edge whose weight is no number.
  explicit AllPairs(const Graph& graph, ApspOptions options = {});
  AllPairs(AllPairs&&) noexcept;
  AllPairs& operator=(AllPairs&&) noexcept;
  ~AllPairs();

  ApspVariant variant() const;
  /// Whether the ranks have the memory for `run`.
  bool fits() const;

  /// Drops the last result, and lays out the tiles of a dense variant. `run` does so if need be.
  /// Throws an Error with the size if the result does not fit.
  void reset();
  /// Finds all distances anew, and keeps them for the calls below.
  ApspSummary run();
  /// Runs `sssp` without keeping the result. All ranks call `take` equally often, each with some
  /// rows or none, which are valid during the call. It must throw on all ranks or on none. A dense
  /// variant is an Error.
  ApspSummary stream(const std::function<void(const DistanceRows&)>& take);

  // These are of the last `run`, and answer in indices. Before one, or for what is no vertex,
  // they throw an Error.

  /// This rank's share. The first call after a dense variant turns the tiles into rows. The next
  /// `run` or `reset` replaces them.
  const DistanceRows& rows();
  /// On every rank; infinite if there is no route.
  double distance(const Vertex& from, const Vertex& to);
  /// The vertices of a shortest route on every rank, or none. Without predecessors it takes a
  /// search.
  std::vector<Index> route(const Vertex& from, const Vertex& to);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace skerry
