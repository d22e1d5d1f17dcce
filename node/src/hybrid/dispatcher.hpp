#pragma once

#include <algorithm>

#include "hybrid/processors.hpp"

namespace skerry::detail::hybrid {

/// Picks the processor for each iteration of a run. How long a run will stay thin or wide is not
/// known, so it changes sides once staying has cost as much as changing does. It then never loses
/// more than that to the best choice in hindsight.
class Dispatcher {
 public:
  explicit Dispatcher(Processors& processors) : processors_(processors) {}

  Side side() const { return side_; }

  void begin(Side side) {
    side_ = turn_length_ ? Side::cpu : side;
    regret_ = 0;
    iterations_ = 0;
  }

  /// `hand_over(to)` moves the run, which takes `price` seconds.
  template <class HandOver>
  void pick(const Seconds& seconds, double price, HandOver&& hand_over) {
    regret_ = std::max(regret_ + seconds[side_] - seconds[opposite(side_)], 0.0);
    if (turn_length_ ? iterations_ >= *turn_length_ : regret_ > price) change_sides(hand_over);
    ++iterations_;
    processors_.count_step(side_);
  }

  /// For the last iteration, after which no other can repay the price.
  template <class HandOver>
  void pick_last(const Seconds& seconds, double price, HandOver&& hand_over) {
    regret_ = 0;
    pick(seconds, price, hand_over);
  }

 private:
  // What a device leaves when it fails is no state to go on from. It runs out by itself.
  template <class HandOver>
  void change_sides(HandOver& hand_over) {
    if (processors_.device().failed()) return;
    hand_over(opposite(side_));
    if (!processors_.device().failed() || side_ == Side::cpu) side_ = opposite(side_);
    regret_ = 0;
    iterations_ = 0;
    processors_.count_hand_over();
  }

  Processors& processors_;
  std::optional<int> turn_length_ = processors_.sharing().turn_length;
  Side side_ = Side::cpu;
  double regret_ = 0;
  std::int64_t iterations_ = 0;  // Since it came to this side.
};

}  // namespace skerry::detail::hybrid
