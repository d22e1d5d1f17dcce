#include "study/processors.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include "skerry/graph.hpp"

namespace skerry::app::study {

Processor::Processor(const Context& context, DeviceChoice choice, const DeviceLimits& limits)
    : choice_(choice),
      info_(Graph::require_feasible(context, {.device = choice, .limits = limits})) {
  if (choice == DeviceChoice{DeviceKind::opencl} && !context.world().any(!info_.gpu))
    choice_.kind = DeviceKind::gpu;
}

double Processor::bandwidth(const autotune::Profile& profile) const {
  const int nodes = profile.machine.nodes;
  const double of_cpus = nodes * profile.cpu.bandwidth.points.back().y;
  if (choice().kind == DeviceKind::cpu) return of_cpus;

  const autotune::DeviceProfile& device =
      profile.devices.at(static_cast<std::size_t>(choice().number.value_or(0)));
  const long in_use = choice().number ? nodes
                                      : std::clamp<long>(long{profile.gpus_on_node()} * nodes,
                                                         nodes, profile.machine.ranks);
  const double of_devices = static_cast<double>(in_use) * device.rates.bandwidth(1);
  if (choice().kind != DeviceKind::hybrid) return of_devices;
  return device.info.unified_memory ? std::max(of_cpus, of_devices) : of_cpus + of_devices;
}

std::vector<DeviceChoice> sensible_devices(const Context& context) {
  const std::vector<autotune::DeviceProfile> present = autotune::typical_profile(context).devices;
  std::vector<DeviceChoice> devices{{DeviceKind::cpu}};
  if (present.empty()) return devices;
  devices.push_back({DeviceKind::opencl});
  std::set<std::string> kinds{present.front().info.name};
  for (std::size_t i = 1; i < present.size(); ++i) {
    if (present[i].info.gpu && kinds.insert(present[i].info.name).second)
      devices.push_back({DeviceKind::opencl, static_cast<int>(i)});
  }
  devices.push_back({DeviceKind::hybrid});
  return devices;
}

autotune::Profile profile_in(const Context& context, const std::string& folder) {
  constexpr double tuning_seconds = 8;
  const std::string path = std::filesystem::path(folder) / "profile.json";
  std::error_code absent;
  if (context.world().broadcast(std::filesystem::exists(path, absent), 0)) {
    autotune::Profile stored = autotune::read_profile(context, path);
    if (stored.machine == autotune::typical_profile(context).machine) return stored;
    context.warn(
        "the study was begun on other hardware or other ranks, so its times may not compare");
  }
  std::optional<autotune::Profile> profile = autotune::cached_profile(context);
  if (!profile) profile = autotune::tune(context, tuning_seconds);
  autotune::write_profile(context, *profile, path);
  return *profile;
}

}  // namespace skerry::app::study
