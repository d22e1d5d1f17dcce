#pragma once

#include <optional>

#include "hybrid/processors.hpp"

namespace skerry::detail::hybrid {

/// Finds out by trying whether brief runs gain by changing sides. Their time is mostly overheads,
/// which no prediction has. So after one that has changed sides, each side gets a run to itself,
/// and the faster keeps the later ones for as long as it keeps up with the shared run.
class Audition {
 public:
  /// The side that is to have all of the next run, if any.
  std::optional<Side> soloist() const { return soloist_; }

  void hear(double seconds, bool has_changed_sides) {
    constexpr double brief = 10e-3;
    switch (stage_) {
      case Stage::cold:
        if (has_changed_sides) stage_ = Stage::waiting;
        return;
      case Stage::waiting:
        if (!has_changed_sides || seconds > brief) return;
        shared_ = seconds;
        return go_on(Stage::cpu_alone, Side::cpu);
      case Stage::cpu_alone:
        alone_.cpu = seconds;
        return go_on(Stage::device_alone, Side::device);
      case Stage::device_alone:
        alone_.device = seconds;
        if (shared_ < alone_[faster_of(alone_)]) return go_on(Stage::over, std::nullopt);
        return go_on(Stage::over, faster_of(alone_));
      case Stage::over:
        // The soloist may have won by an easy source, or later ones may be of another kind.
        if (soloist_ && seconds > 1.5 * shared_) go_on(Stage::waiting, std::nullopt);
    }
  }

 private:
  enum class Stage { cold, waiting, cpu_alone, device_alone, over };

  void go_on(Stage stage, std::optional<Side> soloist) {
    stage_ = stage;
    soloist_ = soloist;
  }

  Stage stage_ = Stage::cold;
  std::optional<Side> soloist_;
  double shared_ = 0;
  Seconds alone_;
};

}  // namespace skerry::detail::hybrid
