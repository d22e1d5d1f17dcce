#pragma once

#include "skerry/candidates.hpp"

namespace skerry::autotune {

/// The times of the collectives in one row or column of a grid, from the measured link that is most
/// like it. Sizes are the bytes for one partner. A group of one rank costs nothing.
class Group {
 public:
  Group(const Profile& profile, const Launch& launch, Side side, int ranks);

  bool is_extrapolated() const { return extrapolated_; }

  double reduce() const { return link_.reduce * rounds_; }
  double announce() const { return link_.announce * fan_out_; }
  double census() const { return link_.census * rounds_; }

  /// α_N + β_ag · bytes.
  double allgather(double bytes) const;
  /// α_N + β_a2a · bytes, where each rank sends to so many `partners`.
  double all_to_all(double bytes, double partners) const;
  /// The same where short messages are gathered.
  double gathered(double bytes, double partners) const;
  double shift(double bytes) const;

 private:
  double scaled(const Curve& curve, double bytes, double latency_factor, double size_factor) const;

  LinkProfile link_;
  int ranks_;
  // How much more there is of each than on the measured link.
  double rounds_ = 0;
  double fan_out_ = 0;
  double partners_ = 0;
  double sharing_ = 1;  // The ranks behind one network port.
  bool extrapolated_ = false;
};

}  // namespace skerry::autotune
