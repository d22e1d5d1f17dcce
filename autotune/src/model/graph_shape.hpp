#pragma once

#include <vector>

#include "skerry/detail/bfs_work.hpp"
#include "skerry/features.hpp"
#include "skerry/plan.hpp"

namespace skerry::autotune {

/// A level of a typical search, over all ranks.
struct Level {
  double repeats;  ///< How many levels like it a search has, on average.
  double vertices;
  double edges;
  double found;
  detail::LevelOdds odds;
};

/// The graph that some features describe, as far as a model needs to know it.
class GraphShape {
 public:
  explicit GraphShape(const Features& features);

  const Features& features() const { return features_; }
  /// The vertices that have edges, by falling degree.
  const std::vector<detail::DegreeBand>& bands() const { return bands_; }
  const std::vector<Level>& levels() const { return levels_; }
  /// How many those are, with the source's.
  double depth() const;
  double active_vertices() const { return active_vertices_; }

  /// Whether a search spreads like a wave, as in a mesh or a road network.
  bool is_lattice() const;
  /// Whether its edges are likely to be a few fixed steps of the index.
  bool has_stencil() const;
  /// The share of the entries that are local by more than chance.
  double locality() const;

  /// The vertices of one rank's piece that get a place.
  double places(Order order, int ranks) const;
  /// The share of the places that most edges lead to.
  double hot_share(Order order) const;
  /// The share of the edges that stay within a piece because they are short.
  double kept_local(Order order, int ranks) const;
  /// How many rows all blocks store together, if each row is spread over `parts` of them.
  double stored_rows(Order order, int ranks, int parts) const;

 private:
  void add_bands();
  void add_wave();
  void add_explosion(double source_degree, double repeats);

  Features features_;
  std::vector<detail::DegreeBand> bands_;
  std::vector<Level> levels_;
  double active_vertices_ = 0;
};

}  // namespace skerry::autotune
