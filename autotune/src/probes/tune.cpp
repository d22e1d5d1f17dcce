#include <algorithm>
#include <bit>

#include "probes/probes.hpp"
#include "profile/typical.hpp"
#include "skerry/error.hpp"

namespace skerry::autotune {
namespace {

// The nodes are taken to be alike, so the first speaks for all.
void probe_first_node(const Context& context, std::size_t node_bytes, double seconds,
                      Profile& profile) {
  constexpr std::size_t least_bytes = 1 << 20;
  const Communicator& node = context.node();
  const std::size_t share =
      std::max(node_bytes / static_cast<std::size_t>(node.size()), node_bytes / 16);
  const std::size_t bytes = node.min(std::min(share, context.free_memory() / 2));
  const bool first = node.min(context.world().rank()) == 0;
  context.world().together([&] {
    if (!first) return;
    profile.cpu =
        probe_cpu(node, context.threads(), std::bit_floor(std::max(bytes, least_bytes)), seconds);
  });
}

// A device that cannot be measured keeps its typical figures.
void probe_devices(const Context& context, double seconds, Profile& profile) {
  if (context.world().rank() != 0) return;
  const Communicator self = Communicator::alone();
  std::vector<DeviceProfile>& devices = profile.devices;
  for (std::size_t i = 0; i < devices.size(); ++i) {
    if (i > 0 && devices[i].info.name == devices[i - 1].info.name) {
      devices[i] = devices[i - 1];
      continue;
    }
    try {
      devices[i] =
          probe_device(self, static_cast<int>(i), seconds / static_cast<double>(devices.size()));
    } catch (const Error& error) {
      context.warn(devices[i].info.name + " was not measured: " + error.what());
    }
  }
}

}  // namespace

Rates with_typical_teams(Rates probed, const Rates& typical) {
  probed.launch = typical.launch;
  probed.slowdown = typical.slowdown;
  probed.atomic = typical.atomic;
  const Curve::Point alone = probed.bandwidth.points.front();
  for (Curve::Point& team : probed.bandwidth.points) {
    const double usual_gain = typical.bandwidth(team.x) / typical.bandwidth(alone.x);
    team.y = std::max(team.y, alone.y * std::sqrt(usual_gain));
  }
  return probed;
}

Profile tune(const Context& context, double seconds) {
  Profile profile = typical_profile(context);
  context.progress("measuring the processors", 0);
  const Rates typical = profile.cpu;
  probe_first_node(context, 512 << 20, 0.2 * seconds, profile);
  // Only a thread that must wait for a processor takes so long to start.
  constexpr double held_up = 5e-4;
  if (context.world().broadcast(
          std::ranges::any_of(profile.cpu.launch.points,
                              [](const Curve::Point& team) { return team.y > held_up; }),
          0)) {
    context.warn("other work has held up the threads, so their figures are typical ones");
    profile.cpu = with_typical_teams(profile.cpu, typical);
  }
  context.world().together([&] {
    if (context.world().rank() == 0) profile.operators = probe_operators(0.04 * seconds);
  });
  context.progress("measuring the OpenCL devices", 0.3);
  context.world().together([&] { probe_devices(context, 0.1 * seconds, profile); });
  context.progress("measuring the network", 0.5);
  if (profile.machine.nodes > 1) profile.straggling = probe_straggling(context, 0.05 * seconds);
  profile.links = probe_links(context, 0.65 * seconds);
  profile.measured = true;
  return shared(context.world(), profile);
}

void probe_briefly(const Context& context, Profile& profile) {
  const Rates typical = profile.cpu;
  probe_first_node(context, 64 << 20, 0.1, profile);
  profile.cpu = with_typical_teams(profile.cpu, typical);
  profile.links = probe_links(context, 0.25);
  profile.measured = true;
  profile = shared(context.world(), profile);
}

}  // namespace skerry::autotune
