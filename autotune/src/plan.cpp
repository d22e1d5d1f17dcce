// `auto`: the best candidate for the present job.

#include "plan.hpp"

#include <algorithm>

#include "model/build_model.hpp"
#include "probes/probes.hpp"
#include "profile/machine.hpp"
#include "profile/typical.hpp"
#include "shared_plan.hpp"
#include "skerry/detail/device.hpp"
#include "skerry/grid.hpp"

namespace skerry::autotune {
namespace {

// A job that the CPU is through with in so many seconds does not repay asking hwloc, or a probe.
constexpr double worth_a_look = 0.3;
constexpr double worth_a_probe = 5;

bool requests_device(const PlanOptions& requested) {
  return requested.device && requested.device->kind != DeviceKind::cpu;
}

void warn_if_foreign(const Context& context, const Machine& measured) {
  const Machine present = describe_machine(context, false);
  if (present.processor == measured.processor && present.topology == measured.topology) return;
  context.warn("the profile was measured on other hardware, so the plan may be a slow one");
}

// A profile may have been measured with other devices than every node has now.
void keep_to_present_devices(const Context& context, Profile& profile) {
  std::vector<DeviceProfile> present;
  for (const DeviceInfo& info : common_devices(context)) {
    const auto known = std::ranges::find(
        profile.devices, info.name, [](const DeviceProfile& device) { return device.info.name; });
    present.push_back(known != profile.devices.end() ? *known : typical_device(info));
  }
  profile.devices = std::move(present);
  profile.node_gpus = gpus_beyond(context, profile.gpus());
}

// These two are for a job that would take the CPU so many seconds.
bool may_use_device(double seconds, const PlanOptions& requested) {
  return requested.device ? requests_device(requested) : seconds > seconds_to_open_a_gpu;
}

Profile profile_within(const Context& context, double seconds, const PlanOptions& requested) {
  const bool with_devices = may_use_device(seconds, requested);
  std::optional<Profile> known = requested.profile;
  if (!known) known = with_devices ? cached_profile(context) : cached_cpu_profile(context);
  if (known) return *known;
  const bool is_alone = context.world().size() == 1;
  if (is_alone && seconds < worth_a_look && !with_devices)
    return rough_profile(Launch::of(context).cores);
  Profile profile = typical_profile(context, with_devices);
  const bool is_settled = requested.grid && requested.threads && requested.device &&
                          requested.variant && requested.order;
  // The grid turns on the network, of which nothing is typical.
  if (requested.may_probe && !is_settled && seconds > worth_a_probe / (is_alone ? 1 : 10))
    probe_briefly(context, profile);
  return profile;
}

}  // namespace

void require_feasible(const Context& context, Kernel kernel, const PlanOptions& requested) {
  Grid::completed({.grid = requested.grid, .threads = requested.threads}, context);
  const DeviceChoice choice = requested_device(kernel, requested).value_or(DeviceChoice{});
  if (choice.kind == DeviceKind::cpu) return;
  context.world().together([&] { detail::Device::find(choice, requested.limits); });
}

Profile profile_for(const Context& context, const Features& features,
                    const PlanOptions& requested) {
  constexpr double per_entry = 150e-9;  // For building, and some dozens of runs.
  return profile_within(context, per_entry * features.entries, requested);
}

std::vector<Candidate> present_candidates(const Context& context, const Features& features,
                                          Kernel kernel, const PlanOptions& given) {
  PlanOptions requested = given;
  requested.device = requested_device(kernel, given);
  const Launch launch = Launch::of(context);
  const Communicator& world = context.world();
  const auto rank_by = [&](const Profile& profile, const PlanOptions& options) {
    return world.together([&] {
      return world.rank() == 0 ? candidates(profile, {launch}, features, kernel, options)
                               : std::vector<Candidate>();
    });
  };
  const std::vector<Candidate> on_cpu = rank_by(
      rough_profile(launch.cores),
      {.grid = GridShape{launch.ranks, 1}, .threads = launch.threads, .workload = given.workload});
  const double seconds =
      world.broadcast(on_cpu.empty() ? 0 : on_cpu.front().prediction.whole(given.workload.runs), 0);

  Profile profile = profile_within(context, seconds, requested);
  if (may_use_device(seconds, requested)) {
    keep_to_present_devices(context, profile);
  } else {
    profile.devices.clear();
  }
  return rank_by(profile, requested);
}

Plan plan(const Context& context, const Features& features, Kernel kernel,
          const PlanOptions& requested) {
  require_feasible(context, kernel, requested);
  if (requested.profile) warn_if_foreign(context, requested.profile->machine);
  const std::vector<Candidate> ranking = present_candidates(context, features, kernel, requested);
  const Communicator& world = context.world();
  return shared(world,
                world.together([&] { return world.rank() == 0 ? ranking.at(0).plan : Plan{}; }));
}

Plan plan(const Entries& entries, Kernel kernel, const PlanOptions& requested) {
  return plan(entries.context, features_of(entries, kernel, requested.workload.runs), kernel,
              requested);
}

}  // namespace skerry::autotune
