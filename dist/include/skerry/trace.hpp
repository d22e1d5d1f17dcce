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
  /// In the order in which they ended. Steps get a small share of the rank's memory, and those
  /// beyond it are left out.
  const std::vector<Event>& events() const { return events_; }
  std::size_t steps_left_out() const { return left_out_; }

  /// Appends an event of a rank as Trace Event JSON. For the writer; not promised.
  void append_json(const Event& event, int rank, std::string& text) const;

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
      trace_.add(event_);
    }

   private:
    Trace& trace_;
    Event event_;
  };

  Trace(bool enabled, std::size_t memory)
      : enabled_(enabled), most_events_(memory / 16 / sizeof(Event)) {}

 private:
  void add(const Event& event);

  bool enabled_;
  std::size_t most_events_;
  std::size_t left_out_ = 0;
  double origin_ = Communicator::clock();
  std::vector<Event> events_;
};

}  // namespace skerry
