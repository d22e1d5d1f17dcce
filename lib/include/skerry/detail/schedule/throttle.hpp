#pragma once

#include <vector>

#include "skerry/detail/schedule/edge_partition.hpp"

namespace skerry::detail {

constexpr bool is_scheduled(const Tuning& tuning) {
  return tuning.schedule.value_or(Schedule::none) != Schedule::none;
}

/// The bytes of x and y that a part may touch.
constexpr std::size_t part_bytes(const Tuning& tuning) {
  return tuning.part_capacity.value_or(static_cast<std::size_t>(tuning.figures.shared_cache));
}

/// Throws an Error if a setting of the schedules cannot be kept, for values of so many bytes.
void require_valid_schedule(const Tuning& tuning, std::size_t value_bytes);

/// About what the partitioner and its parts need for a block of so many entries, and of so many
/// places for them; 0 without a schedule.
double partitioning_bytes(const Tuning& tuning, double value_bytes, double entries, double cells);

/// Decides which parts run together (Chen et al., 2018).
///
/// The split-join schedules time the tree a level in each product, from the leaves up. A node then
/// runs whole if that was faster than the best of its halves apart.
class Throttle {
 public:
  class Launcher {
   public:
    virtual ~Launcher() = default;
    /// Runs some parts after all that was launched before. If they are `queued`, their chunks start
    /// in order.
    virtual void launch(Extent parts, bool queued) = 0;
    /// Waits for what was launched, and reads a clock.
    virtual double seconds_when_idle() = 0;
  };

  Throttle(Schedule schedule, std::vector<Bisection> tree);

  /// Launches each part once. It allocates nothing.
  void run(Launcher& launcher);

 private:
  void choose_level(int height);
  void time_level(Launcher& launcher);
  void join_where_faster();
  /// Lists the topmost nodes that run whole.
  void list_launches(std::size_t node);

  struct Trial {
    double seconds = 0;
    bool runs_whole = false;
  };

  std::vector<Bisection> tree_;
  std::vector<Trial> trials_;          // By node.
  std::vector<std::size_t> launches_;  // Nodes.
  bool queued_;
  int level_ = 0;  // The next to be timed.
  int levels_to_time_ = 0;
  bool is_warm_ = false;
};

}  // namespace skerry::detail
