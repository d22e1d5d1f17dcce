#pragma once

#include <chrono>
#include <limits>

#include "hybrid/processors.hpp"
#include "hybrid/trial_runs.hpp"

namespace skerry::detail::hybrid {

/// Picks the processor for each iteration of a run. How long a run will stay thin or wide is not
/// known, so it changes sides once staying has cost as much as changing does.
///
/// Unless the plan forbids it, each run teaches the next three things: how far the predictions were
/// off on each side, where it should have started, and whether changing sides has paid, which
/// decides how long it waits.
class Dispatcher {
 public:
  /// It times the runs only if the rank `is_alone`, since it would otherwise time the network.
  Dispatcher(Processors& processors, bool is_alone)
      : processors_(processors), times_(is_alone && processors.sharing().learns) {}

  Side side() const { return side_; }

  /// For work that has come to a side by other means.
  void move_to(Side side) {
    if (std::exchange(side_, side) != side) regret_ = 0;
  }

  /// The first run starts by a guess at its `whole` time.
  void begin(const Seconds& whole);
  /// After the last kernel has been queued.
  void end();

  /// `hand_over(to)` moves the run, which takes `price` seconds.
  template <class HandOver>
  void pick(const Seconds& predicted, double price, HandOver&& hand_over) {
    pick(
        predicted, price, [] {}, hand_over);
  }

  /// The same where iterations are put off. `conclude()` runs those before the sides change.
  template <class Conclude, class HandOver>
  void pick(const Seconds& predicted, double price, Conclude&& conclude, HandOver&& hand_over) {
    if (should_change(predicted, price)) {
      conclude();
      close_turn();
      hand_over(opposite(side_));
      change_sides();
    }
    count(predicted);
  }

  /// For the last iteration, after which no other can repay the price.
  template <class HandOver>
  void pick_last(const Seconds& predicted, double price, HandOver&& hand_over) {
    regret_ = 0;
    patience_ = 1;
    pick(predicted, price, hand_over);
  }

  /// How many iterations like this one it would wait for, if they were free on the other side.
  double iterations_to_wait(const Seconds& predicted, double price) const {
    if (trials_.pinned_side()) return std::numeric_limits<double>::infinity();
    return patience_ * price / (bias_[side_] * predicted[side_]);
  }

 private:
  using Clock = std::chrono::steady_clock;

  bool should_change(const Seconds& predicted, double price);
  void close_turn();
  void change_sides();
  void count(const Seconds& predicted);

  Processors& processors_;
  bool times_;
  std::optional<int> turn_length_ = processors_.sharing().turn_length;
  Side side_ = Side::cpu;
  Seconds bias_{1, 1};  // Measured over predicted.
  Both<bool> is_warm_;
  double patience_ = 1;  // How many times a price it waits out.
  TrialRuns trials_;

  // Of the present run.
  double regret_ = 0;
  std::int64_t iterations_ = 0;  // On this side.
  bool has_changed_sides_ = false;
  Clock::time_point run_start_;
  Clock::time_point turn_start_;
  Seconds predicted_;  // For the iterations that each side has had.
  Seconds measured_;
  Seconds alone_;        // Had it had them all.
  Both<Seconds> least_;  // In hindsight, by the side that starts and by the one that ends.
};

}  // namespace skerry::detail::hybrid
