#pragma once

#include <vector>

#include "skerry/detail/schedule/edge_partition.hpp"
#include "skerry/detail/schedule/settings.hpp"

namespace skerry::detail {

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
