#include "skerry/trace.hpp"

#include <fmt/format.h>

namespace skerry {
namespace {

const char* category(Trace::Activity activity) {
  if (activity == Trace::Activity::compute) return "compute";
  return activity == Trace::Activity::communication ? "communication" : "phase";
}

}  // namespace

std::string Trace::json_part(int rank, int ranks) const {
  std::string json = rank == 0 ? "{\"traceEvents\": [\n" : ",\n";
  json += fmt::format(
      R"({{"name": "process_name", "ph": "M", "pid": {0}, "args": {{"name": "rank {0}"}}}})", rank);
  for (const Event& event : events_) {
    json += ",\n";
    json += fmt::format(
        R"({{"name": "{}", "cat": "{}", "ph": "X", "pid": {}, "tid": 0, "ts": {:.3f}, "dur": {:.3f})",
        event.name, category(event.activity), rank, 1e6 * (event.start - origin_),
        1e6 * (event.end - event.start));
    json += event.step == no_step ? "}" : fmt::format(R"(, "args": {{"step": {}}}}})", event.step);
  }
  if (rank == ranks - 1) json += "\n]}\n";
  return json;
}

}  // namespace skerry
