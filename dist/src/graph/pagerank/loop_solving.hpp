#pragma once

#include <cmath>
#include <limits>
#include <utility>

namespace skerry::detail {

/// When Gauss-Seidel is to solve for the loops. Loops also damp the swings of a cycle, so that can
/// slow it down to the rate of the damping. It therefore starts only once the iteration is about so
/// slow anyway, and ends where it would magnify rounding.
class LoopSolving {
 public:
  LoopSolving(bool has_loops, double damping, double epsilon)
      : may_run_(has_loops),
        slow_rate_(std::pow(damping, 1.75)),
        noise_(16 * epsilon / (1 - damping)) {}

  bool is_on() const { return may_run_ && slow_iterations_ >= patience; }

  void note(double residual) {
    const double rate = residual / std::exchange(last_, residual);
    if (!is_on()) slow_iterations_ = rate > slow_rate_ ? slow_iterations_ + 1 : 0;
    if (residual <= noise_) may_run_ = false;
  }

 private:
  static constexpr int patience = 5;

  bool may_run_;
  double slow_rate_;
  double noise_;
  int slow_iterations_ = 0;
  double last_ = std::numeric_limits<double>::infinity();
};

}  // namespace skerry::detail
