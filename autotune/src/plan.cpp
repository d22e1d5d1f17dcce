// `auto`: the best candidate for the present job.

#include <algorithm>

#include "model/kernel_model.hpp"
#include "probes/probes.hpp"
#include "profile/machine.hpp"
#include "profile/typical.hpp"
#include "skerry/graph.hpp"

namespace skerry::autotune {
namespace {

// Building this many entries takes longer than a probe. Fewer than a tenth of them do not repay
// loading the OpenCL drivers.
constexpr double large_job = 1 << 25;

bool wishes_device(const Wishes& wishes) {
  return wishes.device && wishes.device->kind != DeviceKind::cpu;
}

// A profile that the caller brings may have been measured with other devices.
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

void require_feasible(const Context& context, Kernel kernel, const Wishes& wishes) {
  model_of(kernel, {})->variants(wishes.variant);
  Graph::require_feasible(context, {.grid = wishes.grid,
                                    .threads = wishes.threads,
                                    .device = wishes.device.value_or(DeviceChoice{}),
                                    .limits = wishes.limits});
}

Profile profile_for(const Context& context, const Features& features, const Wishes& wishes) {
  if (wishes.profile) return *wishes.profile;
  if (auto cached = cached_profile(context)) return *cached;
  if (wishes.may_probe && features.entries >= large_job) return probe_briefly(context);
  const bool gpu_may_pay = !wishes.device && features.entries >= large_job / 10;
  return typical_profile(context, gpu_may_pay || wishes_device(wishes));
}

Plan plan(const Context& context, const Features& features, Kernel kernel, const Wishes& wishes) {
  require_feasible(context, kernel, wishes);
  Profile profile = profile_for(context, features, wishes);
  if (wishes.profile) keep_to_present_devices(context, profile);
  const Launch launch = Launch::of(context);

  // Ranks with different processors may round differently, so rank 0 chooses.
  const Communicator& world = context.world();
  const Plan best = world.together([&] {
    return world.rank() == 0 ? candidates(profile, {launch}, features, kernel, wishes).at(0).plan
                             : Plan{};
  });
  return {.grid = world.broadcast(best.grid, 0),
          .threads = world.broadcast(best.threads, 0),
          .device = world.broadcast(best.device, 0),
          .variant = world.broadcast(best.variant, 0),
          .order = world.broadcast(best.order, 0),
          .limits = wishes.limits};
}

Plan plan(const Entries& entries, Kernel kernel, const Wishes& wishes) {
  return plan(entries.context, features_of(entries), kernel, wishes);
}

}  // namespace skerry::autotune
