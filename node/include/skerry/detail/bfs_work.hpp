#pragma once

#include <cstddef>
#include <span>

#include "skerry/devices.hpp"

// What a level of a search can be expected to do. A search picks its direction from this, and the
// autotuner predicts its time.
namespace skerry::detail {

/// A figure for each kind of step: how many there are, or what one costs.
struct BfsSteps {
  double source = 0;  ///< Finding the edges of a frontier vertex.
  double push = 0;    ///< Pushing along an edge.
  double claim = 0;   ///< Recording what a push found.
  double word = 0;    ///< Passing over a word of rows in a pull.
  double probe = 0;   ///< Trying a row's heads.
  double open = 0;    ///< Finding the rest of that row.
  double scan = 0;    ///< Trying one more of its entries.

  BfsSteps& operator+=(const BfsSteps& more);
};

double dot(const BfsSteps& counts, const BfsSteps& costs);

/// What a search takes each step to cost on a device. Only the ratios matter.
BfsSteps step_costs(const DeviceInfo& device);

/// Vertices of about equal degree.
struct DegreeBand {
  double vertices = 0;
  double edges = 0;

  double degree() const { return edges / (vertices + 1e-9); }
};

/// How many of `parts` get any of `items` that fall at random.
double parts_hit(double items, double parts);

/// How many rows all blocks would store, if each row's entries fell at random on `parts` of them.
double stored_by_chance(std::span<const DegreeBand> bands, double parts);

/// How often the `blocks` of a grid column look up a vertex of the frontier. `scatter` is the
/// columns that blocks really store over `stored_by_chance`; short edges make it small.
double sources_met(double vertices, double edges, double blocks, double scatter);

/// A level's chances, if the source of each edge is drawn at random in proportion to degree.
class LevelOdds {
 public:
  /// The edges of the whole graph, of the frontier, and of the frontiers before it. Where
  /// neighbours are visited together, as in a mesh or a clique, only the share `independence` of a
  /// row's edges counts as separate draws.
  LevelOdds(double edges, double frontier_edges, double earlier_edges, double independence);

  /// How many of a band's vertices are not visited yet, and how many of those this level finds.
  double unvisited(DegreeBand band) const;
  double found(DegreeBand band) const;
  /// The chance that an edge of an unvisited row comes from the frontier.
  double from_frontier() const { return from_frontier_; }

  /// The steps of all ranks, for rows that are each spread over `row_parts` of them.
  BfsSteps pulling(DegreeBand band, double row_parts) const;
  /// Without those that find the frontier's edges, which all bands share.
  BfsSteps pushing(DegreeBand band) const;

  /// How many of the bands, which go by falling degree, the cheapest level pulls. It pushes to the
  /// rest, which also takes looking up the `sources`.
  std::size_t bands_to_pull(std::span<const DegreeBand> bands, double row_parts, double sources,
                            const BfsSteps& costs, bool all_or_none = false) const;

 private:
  double draws(DegreeBand band) const;
  double chance_found(DegreeBand band) const;

  double independence_;
  double frontier_share_;
  double from_frontier_;
  double log_unvisited_;
  double log_miss_;
};

}  // namespace skerry::detail
