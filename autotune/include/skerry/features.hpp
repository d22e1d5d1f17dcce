#pragma once

#include <limits>

#include "skerry/entries.hpp"
#include "skerry/graph500.hpp"

namespace skerry::autotune {

/// What a plan depends on, of a graph or a matrix. The defaults describe a random graph.
struct Features {
  double vertices = 0;
  double entries = 0;           ///< After mirroring, with repeats.
  double degree_variation = 0;  ///< The standard deviation of the degrees over their mean.
  double locality = 0;          ///< The share of the entries within n / 16 of the diagonal.
  double band = 0;              ///< How far those lie from the diagonal, on average.
  /// How many times more vertices lie two edges from a vertex than one: 2 in a flat mesh, and about
  /// the degree in a random graph. Infinite where that is too many to count.
  double growth = std::numeric_limits<double>::infinity();
  bool directed = false;
};

/// Collective.
Features features_of(const Entries& entries);

/// Known without making the graph.
Features features_of(const graph500::Problem& problem);

/// Those of an undirected graph of this size that is as skewed as Graph500's.
Features features_of(double vertices, double edges);

}  // namespace skerry::autotune
