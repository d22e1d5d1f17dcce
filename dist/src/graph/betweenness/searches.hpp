#pragma once

#include <memory>
#include <span>
#include <vector>

#include "skerry/operators.hpp"

namespace skerry::detail {

/// A vertex's *dependency* on a source is its share of the shortest paths from there to all others.
/// Everything here is collective.
class DependencySearches {
 public:
  /// Counts of paths stay below this, so that their reciprocals lose no digits.
  static constexpr double most_paths = 1e300;

  virtual ~DependencySearches() = default;

  /// How many sources it would like at once.
  virtual std::size_t width() const = 0;

  /// Searches from no more than that many. Returns those that have too many paths, and have been
  /// left out.
  virtual std::vector<Index> search(std::span<const Index> sources) = 0;

  /// Adds the dependencies so far to some sums, and starts anew.
  virtual void hand_over(VertexArray<double>& sums) = 0;
};

/// For the CPU of a single rank.
std::unique_ptr<DependencySearches> searches_by_source(const Graph& graph, bool has_weights);

/// If it counts `in_logarithms` it is slower, but no source has too many paths.
std::unique_ptr<DependencySearches> searches_in_lanes(const Graph& graph, bool has_weights,
                                                      std::size_t sources, bool in_logarithms);

}  // namespace skerry::detail
