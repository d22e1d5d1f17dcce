#include "hybrid/dispatcher.hpp"

#include <algorithm>

#include "skerry/semiring.hpp"

namespace skerry::detail::hybrid {
namespace {

double least_of(const Seconds& seconds) {
  return std::min(seconds.cpu, seconds.device);
}

}  // namespace

void Dispatcher::begin(const Seconds& whole) {
  if (!processors_.sharing().learns) alone_ = {};
  const Seconds by_start{least_of(least_.cpu), least_of(least_.device)};
  const bool has_run = alone_.cpu + alone_.device > 0;
  side_ = turn_length_ ? Side::cpu : faster_of(has_run ? by_start : whole);
  const bool changing_has_paid = least_of(by_start) < 0.8 * least_of(alone_);
  patience_ = !has_run ? 1 : changing_has_paid ? 0.25 : 4;
  side_ = trials_.pinned_side().value_or(side_);

  has_changed_sides_ = false;
  regret_ = 0;
  iterations_ = 0;
  predicted_ = measured_ = alone_ = {};
  least_ = {{0, highest<double>}, {highest<double>, 0}};
  run_start_ = turn_start_ = Clock::now();
}

// A side's first run also pays for pages and for the driver, and a brief turn for what the
// predictions leave out.
void Dispatcher::end() {
  if (!times_) return;
  close_turn();
  for (const Side side : sides) {
    if (measured_[side] < 0.1 * (measured_.cpu + measured_.device) || predicted_[side] == 0)
      continue;
    if (!std::exchange(is_warm_[side], true)) continue;
    const double before = std::exchange(bias_[side], measured_[side] / predicted_[side]);
    // The next run should start by what is known now.
    const double longer = alone_[side] * (bias_[side] / before - 1);
    const bool has_stayed = least_[side][side] == alone_[side];
    alone_[side] += longer;
    if (has_stayed) least_[side][side] = alone_[side];
  }
  const auto all_on = has_changed_sides_ ? std::nullopt : std::optional(side_);
  if (!turn_length_) trials_.hear(seconds_since(run_start_), all_on, alone_);
}

bool Dispatcher::should_change(const Seconds& predicted, double price) {
  const Seconds seconds{bias_.cpu * predicted.cpu, bias_.device * predicted.device};
  for (const Side side : sides) {
    alone_[side] += seconds[side];
    Seconds& least = least_[side];
    least = {seconds.cpu + std::min(least.cpu, least.device + price),
             seconds.device + std::min(least.device, least.cpu + price)};
  }
  regret_ = std::max(regret_ + seconds[side_] - seconds[opposite(side_)], 0.0);
  // What a device leaves when it fails is no state to go on from. It runs out by itself.
  if (processors_.device().failed()) return false;
  if (trials_.pinned_side()) return false;
  return turn_length_ ? iterations_ >= *turn_length_ : regret_ > patience_ * price;
}

void Dispatcher::close_turn() {
  if (side_ == Side::device) processors_.device().drain();
  measured_[side_] += seconds_since(turn_start_);
}

void Dispatcher::change_sides() {
  if (side_ == Side::cpu || !processors_.device().failed()) side_ = opposite(side_);
  regret_ = 0;
  iterations_ = 0;
  has_changed_sides_ = true;
  turn_start_ = Clock::now();
  processors_.count_hand_over();
}

void Dispatcher::count(const Seconds& predicted) {
  ++iterations_;
  predicted_[side_] += predicted[side_];
  processors_.count_step(side_);
}

}  // namespace skerry::detail::hybrid
