#pragma once

#include "graph/all_pairs/problem.hpp"

namespace skerry::detail {

/// Searches from all vertices, a wave of sources at a time. All but the accessors is collective.
class Waves {
 public:
  /// `problem` must outlive it.
  static std::unique_ptr<Waves> of(const PairProblem& problem, bool with_parents);
  virtual ~Waves() = default;

  virtual std::size_t count() const = 0;
  /// The same on all ranks.
  virtual std::span<const Index> sources(std::size_t wave) const = 0;
  /// Fills this rank's rows of those sources, for which `rows` must have a place.
  virtual void run(std::size_t wave, DistanceRows& rows) = 0;
};

}  // namespace skerry::detail
