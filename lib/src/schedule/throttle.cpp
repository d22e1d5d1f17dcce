#include "skerry/detail/schedule/throttle.hpp"

#include <algorithm>
#include <utility>

namespace skerry::detail {

Throttle::Throttle(Schedule schedule, std::vector<Bisection> tree)
    : tree_(std::move(tree)),
      trials_(tree_.size()),
      queued_(schedule == Schedule::cache_fit_queue || schedule == Schedule::split_join_queue) {
  const Bisection& root = tree_.front();
  const bool joins = schedule == Schedule::split_join || schedule == Schedule::split_join_queue;
  if (joins && root.height > 0) levels_to_time_ = root.height + 1;
  launches_.reserve(root.parts.count);
  choose_level(schedule == Schedule::cache_fit_queue ? root.height : 0);
}

void Throttle::run(Launcher& launcher) {
  // The first product also pays for fresh pages and for loading kernels.
  if (std::exchange(is_warm_, true) && level_ < levels_to_time_) {
    time_level(launcher);
    ++level_ < levels_to_time_ ? choose_level(level_) : join_where_faster();
    return;
  }
  for (const std::size_t node : launches_) launcher.launch(tree_[node].parts, queued_);
}

void Throttle::choose_level(int height) {
  for (std::size_t node = 0; node < tree_.size(); ++node)
    trials_[node].runs_whole = tree_[node].height <= height;
  launches_.clear();
  list_launches(0);
}

void Throttle::time_level(Launcher& launcher) {
  double start = launcher.seconds_when_idle();
  for (const std::size_t node : launches_) {
    launcher.launch(tree_[node].parts, queued_);
    const double end = launcher.seconds_when_idle();
    trials_[node].seconds = end - std::exchange(start, end);
  }
}

void Throttle::join_where_faster() {
  for (std::size_t node = tree_.size(); node-- > 0;) {
    if (tree_[node].height == 0) continue;
    const double together = trials_[node].seconds;
    const double apart = trials_[node + 1].seconds + trials_[tree_[node].second_half].seconds;
    trials_[node] = {std::min(together, apart), together < apart};
  }
  launches_.clear();
  list_launches(0);
}

void Throttle::list_launches(std::size_t node) {
  if (trials_[node].runs_whole) return launches_.push_back(node);
  list_launches(node + 1);
  list_launches(tree_[node].second_half);
}

}  // namespace skerry::detail
