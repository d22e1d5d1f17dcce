#pragma once

#include <chrono>
#include <ctime>

namespace skerry::app {

/// The age of the process, if it is made at the top of `main`. What came before that was the
/// loader's work, and so the processor's time.
class Stopwatch {
 public:
  double seconds() const {
    return before_ + std::chrono::duration<double>(Clock::now() - start_).count();
  }

 private:
  using Clock = std::chrono::steady_clock;

  double before_ = static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
  Clock::time_point start_ = Clock::now();
};

}  // namespace skerry::app
