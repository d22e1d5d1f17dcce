#pragma once

#include <cstddef>
#include <optional>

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
  /// Most vertices lie within `reach` of the hubs, if that is given.
  Cutoff(std::optional<double> reach, std::size_t edges) : reach_(reach), edges_(edges) {}

  /// Until it is too late to draw one.
  std::optional<double> reach() const { return reach_; }
  bool is_drawn() const { return distance_ < highest<float>; }
  /// Exact in either precision.
  float distance() const { return distance_; }

  /// Counts some edges that are relaxed from about this distance.
  void note(std::size_t edges, double nearest) {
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
  std::size_t relaxed_ = 0;
  double first_signs_ = 0;
  float distance_ = highest<float>;
};

}  // namespace skerry::detail
