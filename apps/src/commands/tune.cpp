#include <fmt/format.h>

#include "job.hpp"
#include "skerry/profile.hpp"
#include "skerry/text.hpp"

namespace skerry::app {
namespace {

std::string figures_of(const autotune::Rates& rates) {
  const autotune::Curve::Point nearest = rates.latency.points.front();
  const autotune::Curve::Point farthest = rates.latency.points.back();
  return fmt::format("{:.3g} GB/s; a random read {} in {} and {} in {}; an atomic {}; a launch {}",
                     rates.bandwidth.points.back().y / 1e9, format_seconds(nearest.y),
                     format_bytes(nearest.x), format_seconds(farthest.y), format_bytes(farthest.x),
                     format_seconds(rates.atomic), format_seconds(rates.launch.points.back().y));
}

std::string figures_of(const autotune::Curve& collective, int ranks) {
  const autotune::Curve::Point largest = collective.points.back();
  return fmt::format("{}, {:.3g} GB/s", format_seconds(collective(0)),
                     largest.x * (ranks - 1) / largest.y / 1e9);
}

void describe_profile(Job& job, const autotune::Profile& profile) {
  const autotune::Machine& machine = profile.machine;
  job.say(fmt::format("{}: {} rank(s) on {} node(s) of {} cores in {} NUMA node(s)",
                      machine.processor, machine.ranks, machine.nodes, machine.topology.cores,
                      machine.topology.numa_nodes));
  job.say("  " + figures_of(profile.cpu));
  for (const autotune::DeviceProfile& device : profile.devices) {
    job.say(fmt::format("{}:\n  {}; handing over {}", device.info.name, figures_of(device.rates),
                        format_seconds(device.hand_over(0))));
  }
  for (const autotune::LinkProfile& link : profile.links) {
    job.say(fmt::format("{} of {} ranks {}: all-to-all {}; allgather {}",
                        link.side == autotune::Side::row ? "rows" : "columns", link.ranks,
                        link.spans_nodes ? "between nodes" : "within a node",
                        figures_of(link.all_to_all, link.ranks),
                        figures_of(link.allgather, link.ranks)));
  }
}

void run_tune(Job& job) {
  const Context& context = job.context();
  const autotune::Profile profile = job.timed("run", [&] { return autotune::tune(context); });
  std::optional<std::string> path = job.arguments().text("output");
  job.timed("write", [&] {
    if (path) return write_profile(context, profile, *path);
    path = cache_profile(context, profile);
  });
  job.result() = {{"file", path ? Json(*path) : Json()},
                  {"profile", Json::parse(autotune::to_json(profile))}};
  describe_profile(job, profile);
  if (path) job.say("saved as " + *path);
}

}  // namespace

Command tune_command() {
  return {
      "tune",
      {},
      "Measure this machine for the autotuner",
      {file_to_write("output", OutputKind::json, "write the profile there, and not to the cache")},
      run_tune};
}

}  // namespace skerry::app
