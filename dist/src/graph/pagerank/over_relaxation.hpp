#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace skerry::detail {

/// Over-relaxes Gauss-Seidel by the factor that is best for the rate at which it has converged so
/// far. That converges where the edges go both ways and no share is late, and gives up if it does
/// not.
class OverRelaxation {
 public:
  OverRelaxation(bool is_safe, double damping) : may_start_(is_safe), slowest_(damping * damping) {}

  double factor() const { return factor_; }

  void note(double residual) {
    constexpr double slow_rate = 0.4;
    constexpr int patience = 4;
    const double rate = residual / std::exchange(last_, residual);
    idle_ = residual < least_ ? 0 : idle_ + 1;
    least_ = std::min(least_, residual);
    if (may_start_ && rate > slow_rate) {
      // The first iterations are the fastest.
      factor_ = 2 / (1 + std::sqrt(1 - std::min(std::sqrt(rate), slowest_)));
      may_start_ = false;
    }
    if (idle_ >= patience) factor_ = 1;
  }

 private:
  bool may_start_;
  double slowest_;
  double factor_ = 1;
  double last_ = std::numeric_limits<double>::infinity();
  double least_ = std::numeric_limits<double>::infinity();
  int idle_ = 0;
};

}  // namespace skerry::detail
