#pragma once

#include <chrono>
#include <string_view>

namespace skerry::app {

/// Standard error: warnings, and one line of progress that shows only to a person who is waiting.
class Terminal {
 public:
  Terminal();
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal() { clear_progress(); }

  void tell(std::string_view line);
  void warn(std::string_view message);
  void show_progress(std::string_view task, double fraction_done);
  void clear_progress();

 private:
  using Clock = std::chrono::steady_clock;

  bool watched_;
  bool showing_ = false;
  Clock::time_point next_update_ = Clock::now() + std::chrono::seconds(1);
};

}  // namespace skerry::app
