#pragma once

#include <chrono>
#include <string>
#include <vector>

namespace skerry {

/// One rank's record of its phases. While it is off, a phase costs one branch.
class Trace {
 public:
  using Clock = std::chrono::steady_clock;
  enum class Activity { phase, compute, communication };
  static constexpr int no_step = -1;

  struct Event {
    const char* name;
    Activity activity;
    int step;  ///< The level or iteration.
    Clock::time_point start;
    Clock::time_point end;
  };

  /// Records the time from its construction to its destruction. `name` must be a literal.
  class Span {
   public:
    Span(Trace& trace, const char* name, Activity activity = Activity::phase, int step = no_step)
        : trace_(trace), event_{name, activity, step, {}, {}} {
      if (trace.enabled_) event_.start = Clock::now();
    }
    Span(const Span&) = delete;
    Span& operator=(const Span&) = delete;
    ~Span() {
      if (!trace_.enabled_) return;
      event_.end = Clock::now();
      trace_.events_.push_back(event_);
    }

   private:
    Trace& trace_;
    Event event_;
  };

  explicit Trace(bool enabled) : enabled_(enabled) {}

  bool enabled() const { return enabled_; }
  const std::vector<Event>& events() const { return events_; }

  /// This rank's part of a Trace Event JSON file: all ranks' parts, in order, make the whole.
  std::string json_part(int rank, int ranks) const;

 private:
  bool enabled_;
  Clock::time_point origin_ = Clock::now();
  std::vector<Event> events_;
};

}  // namespace skerry
