// `auto`: the best candidate for the present job.

#include "plan.hpp"

#include <algorithm>

#include "probes/probes.hpp"
#include "profile/machine.hpp"
#include "profile/typical.hpp"
#include "shared_plan.hpp"
#include "skerry/graph.hpp"

namespace skerry::autotune {
namespace {

// Building this many entries takes longer than a probe. Fewer than a tenth of them do not repay
// loading the OpenCL drivers.
constexpr double large_job = 1 << 25;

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
}

}  // namespace

void require_feasible(const Context& context, Kernel kernel, const PlanOptions& requested) {
  Graph::require_feasible(context,
                          {.grid = requested.grid,
                           .threads = requested.threads,
                           .device = requested_device(kernel, requested).value_or(DeviceChoice{}),
                           .limits = requested.limits,
                           .tuning = requested.tuning});
}

Profile profile_for(const Context& context, const Features& features,
                    const PlanOptions& requested) {
  if (requested.profile) return *requested.profile;
  if (auto cached = cached_profile(context)) return *cached;
  const bool gpu_may_pay = !requested.device && features.entries >= large_job / 10;
  Profile profile = typical_profile(context, gpu_may_pay || requests_device(requested));
  const bool is_settled = requested.grid && requested.threads && requested.device &&
                          requested.variant && requested.order;
  if (requested.may_probe && !is_settled && features.entries >= large_job)
    probe_briefly(context, profile);
  return profile;
}

std::vector<Candidate> present_candidates(const Context& context, const Features& features,
                                          Kernel kernel, const PlanOptions& given) {
  PlanOptions requested = given;
  requested.device = requested_device(kernel, given);
  // All pairs take a search from each vertex, of which a few hundred are worth one construction.
  Features size = features;
  if (kernel == Kernel::apsp) size.entries *= std::max(features.vertices / 256, 1.0);
  Profile profile = profile_for(context, size, requested);
  if (!profile.devices.empty() || requests_device(requested))
    keep_to_present_devices(context, profile);
  const Launch launch = Launch::of(context);
  const Communicator& world = context.world();
  return world.together([&] {
    return world.rank() == 0 ? candidates(profile, {launch}, features, kernel, requested)
                             : std::vector<Candidate>();
  });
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
  return plan(entries.context, features_of(entries, kernel), kernel, requested);
}

}  // namespace skerry::autotune
