#pragma once

#include <optional>
#include <utility>

#include "hybrid/processors.hpp"
#include "skerry/semiring.hpp"

namespace skerry::detail::hybrid {

/// Finds out by trying whether runs gain by changing sides, where the predictions cannot tell.
/// After one that has changed sides, each side with a chance gets a run to itself. The fastest of
/// those runs keeps the later ones, for as long as it keeps up with the shared run.
class TrialRuns {
 public:
  /// The side that is to have all of the next run, if any.
  std::optional<Side> pinned_side() const { return pinned_side_; }

  /// A run that has not changed sides was `all_on` one. `predicted` is for all of it on each.
  void hear(double seconds, std::optional<Side> all_on, const Seconds& predicted) {
    if (all_on) last_alone_[*all_on] = seconds;
    switch (stage_) {
      case Stage::cold:
        if (!all_on) stage_ = Stage::waiting;
        return;
      case Stage::waiting:
        if (!all_on) open(seconds, predicted);
        return;
      case Stage::trying:
        if (seconds <= least_) {
          least_ = seconds;
          winner_ = pinned_side_;
        }
        return call_next();
      case Stage::over:
        // The pinned side may have won by an easy source, or later ones may be of another kind.
        if (pinned_side_ && seconds > margin * shared_) {
          stage_ = Stage::waiting;
          pinned_side_.reset();
        }
    }
  }

 private:
  enum class Stage { cold, waiting, trying, over };

  static constexpr double margin = 1.5;

  void open(double seconds, const Seconds& predicted) {
    // The time of a brief run is mostly overheads, which no prediction has.
    const bool is_brief = seconds <= 10e-3;
    for (const Side side : sides)
      has_chance_[side] =
          is_brief || last_alone_[side] < seconds || predicted[side] < margin * seconds;
    if (!has_chance_.cpu && !has_chance_.device) return;
    shared_ = least_ = seconds;
    winner_.reset();
    stage_ = Stage::trying;
    call_next();
  }

  void call_next() {
    for (const Side side : sides) {
      pinned_side_ = side;
      if (std::exchange(has_chance_[side], false)) return;
    }
    pinned_side_ = winner_;
    stage_ = Stage::over;
  }

  Stage stage_ = Stage::cold;
  std::optional<Side> pinned_side_;
  Seconds last_alone_{highest<double>, highest<double>};
  Both<bool> has_chance_;  // And is still to be tried.
  double shared_ = 0;
  double least_ = 0;
  std::optional<Side> winner_;
};

}  // namespace skerry::detail::hybrid
