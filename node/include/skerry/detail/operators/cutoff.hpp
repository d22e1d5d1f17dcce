#pragma once

#include <cstddef>
#include <optional>
#include <utility>

#include "skerry/semiring.hpp"

namespace skerry::detail {

/// Where a search for shortest paths grows fast, nearly every request that comes early and leads
/// far is soon overtaken. So a cutoff is drawn, and requests beyond it are ignored. Once the search
/// gets there, the few vertices that are left pull their distances. Any cutoff gives the right
/// answer.
class Cutoff {
 public:
  /// One that is never drawn.
  Cutoff() = default;
  /// Most vertices lie within `reach` of the hubs, if that is given. The `edges` are those of all
  /// ranks, which draw the same cutoff: with their own, each would keep the others waiting for a
  /// pull.
  Cutoff(std::optional<double> reach, std::size_t edges, bool is_alone)
      : reach_(reach), edges_(edges), is_alone_(is_alone) {}

  /// Until it is too late to draw one.
  std::optional<double> reach() const { return reach_; }
  bool is_drawn() const { return distance_ < highest<float>; }
  /// Exact in either precision.
  float distance() const { return distance_; }

  /// Counts some edges that this rank relaxes from about this distance.
  void note(std::size_t edges, double nearest) {
    is_alone_ ? note_of_all(edges, nearest) : void(untold_ += edges);
  }

  /// Several ranks add these up, and note the sum.
  std::size_t take_untold() { return std::exchange(untold_, 0); }

  void note_of_all(std::size_t edges, double nearest) {
    if (!reach_) return;
    if (relaxed_ <= edges_ / 2048) first_signs_ = nearest;
    relaxed_ += edges;
    if (relaxed_ <= edges_ / 256) return;
    if (nearest - first_signs_ <= *reach_) distance_ = static_cast<float>(nearest + *reach_);
    reach_.reset();
  }

  void lift() { distance_ = highest<float>; }

 private:
  std::optional<double> reach_;
  std::size_t edges_ = 0;
  bool is_alone_ = true;
  std::size_t untold_ = 0;
  std::size_t relaxed_ = 0;
  double first_signs_ = 0;
  float distance_ = highest<float>;
};

}  // namespace skerry::detail
