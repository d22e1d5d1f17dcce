#pragma once

#include "graph/all_pairs/problem.hpp"

namespace skerry::detail {

/// How many times its own size the potentials at the ends of a distance may be. It rounds as they
/// do, and so loses up to six bits more than in a search of its own.
inline constexpr double most_shift = 64;

/// Picks the rows that need a search of their own, with the weights as they were given: those in
/// which the potentials dwarf a distance, and those in which one may have overflowed. With whole
/// weights of ordinary size, or with none that is negative or huge, there are none.
class RowDoubt {
 public:
  /// Collective. The problem must outlive it.
  explicit RowDoubt(const PairProblem& problem);

  /// Collective. The sources of all ranks' such rows.
  std::vector<Index> sources_in(const DistanceRows& rows) const;

 private:
  bool is_doubtful(const DistanceRows& rows, std::size_t row) const;

  const PairProblem& problem_;
  double longest_step_ = 0;  // What an edge and the potentials can add to a distance.
  bool shifts_round_ = false;
};

}  // namespace skerry::detail
