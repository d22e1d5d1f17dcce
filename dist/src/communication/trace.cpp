#include "skerry/trace.hpp"

#include <fmt/format.h>

namespace skerry {
namespace {

const char* category(Trace::Activity activity) {
  if (activity == Trace::Activity::compute) return "compute";
  return activity == Trace::Activity::communication ? "communication" : "phase";
}

}  // namespace

void Trace::add(const Event& event) {
  if (event.step != no_step && events_.size() >= most_events_) {
    ++left_out_;
  } else {
    events_.push_back(event);
  }
}

void Trace::append_json(const Event& event, int rank, std::string& text) const {
  text += fmt::format(
      R"({{"name": "{}", "cat": "{}", "ph": "X", "pid": {}, "tid": 0, "ts": {:.3f}, "dur": {:.3f})",
      event.name, category(event.activity), rank, 1e6 * (event.start - origin_),
      1e6 * (event.end - event.start));
  text += event.step == no_step ? "}" : fmt::format(R"(, "args": {{"step": {}}}}})", event.step);
}

}  // namespace skerry
