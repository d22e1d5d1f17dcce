#pragma once

#include "graph/checks/verifier.hpp"

namespace skerry::detail {

/// For a verifier: the edges at each own vertex, as the tuples have them.
class Arcs {
 public:
  enum class Way { out, in, both };  ///< A loop is there once, whichever way.
  enum class Repeats { lightest, all };

  struct Arc {
    Index far;
    double weight;  ///< 1 if it has none.
    LocalIndex position;
  };

  /// Collective.
  Arcs(const Entries& edges, const Partition& partition, Way way,
       Repeats repeats = Repeats::lightest);

  std::span<const Arc> all() const { return arcs_; }
  /// By their far ends.
  std::span<const Arc> at(std::size_t position) const {
    return all().subspan(firsts_[position], firsts_[position + 1] - firsts_[position]);
  }
  /// Null if there is none.
  const Arc* find(std::size_t position, Index far) const {
    const auto row = at(position);
    const auto arc = std::ranges::lower_bound(row, far, {}, &Arc::far);
    return arc != row.end() && arc->far == far ? &*arc : nullptr;
  }

 private:
  std::vector<Arc> arcs_;
  std::vector<std::size_t> firsts_;
};

/// That of a tuple, which is 1 unless it has a real one.
double weight_of(const Entries& edges, std::size_t tuple);

}  // namespace skerry::detail
