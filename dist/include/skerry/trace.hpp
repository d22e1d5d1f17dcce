#pragma once

#include <string>
#include <vector>

#include "skerry/communicator.hpp"

namespace skerry {

/// One rank's record of its phases. While it is off, a phase costs one branch. `Context::time`
/// adds a phase of the caller's. No call communicates.
class Trace {
 public:
  enum class Activity { phase, compute, communication };
  static constexpr int no_step = -1;

  struct Event {
    const char* name;  ///< Which phases the library records is not promised.
    Activity activity;
    int step;      ///< The level or iteration.
    double start;  ///< By `Communicator::clock()`.
    double end;
  };

  bool enabled() const { return enabled_; }
  /// In the order in which they ended.
  const std::vector<Event>& events() const { return events_; }

  /// This rank's part of a Trace Event JSON file: all ranks' parts, in order, make the whole. For
  /// the writer; not promised.
  std::string json_part(int rank, int ranks) const;

  // For the operations; not promised.

  /// Records the time from its construction to its destruction. `name` must be a literal.
  class Span {
   public:
    Span(Trace& trace, const char* name, Activity activity = Activity::phase, int step = no_step)
        : trace_(trace), event_{name, activity, step, {}, {}} {
      if (trace.enabled_) event_.start = Communicator::clock();
    }
    Span(const Span&) = delete;
    Span& operator=(const Span&) = delete;
    ~Span() {
      if (!trace_.enabled_) return;
      event_.end = Communicator::clock();
      trace_.events_.push_back(event_);
    }

   private:
    Trace& trace_;
    Event event_;
  };

  explicit Trace(bool enabled) : enabled_(enabled) {}

 private:
  bool enabled_;
  double origin_ = Communicator::clock();
  std::vector<Event> events_;
};

}  // namespace skerry
