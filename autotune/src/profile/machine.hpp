#pragma once

#include "skerry/profile.hpp"

namespace skerry::autotune {

/// Collective; only rank 0 learns the hardware. Loading the OpenCL drivers can take a second, so
/// they are listed only on request.
Machine describe_machine(const Context& context, bool with_drivers);

/// What the C library knows of this node, which takes no milliseconds.
Topology rough_topology(int usable_processors);

/// Collective. The same as `cached_profile`, but for any drivers, and without the devices.
std::optional<Profile> cached_cpu_profile(const Context& context);

/// Collective. The first few OpenCL devices, as far as every node has devices of the same kinds.
std::vector<DeviceInfo> common_devices(const Context& context);

/// Collective. A node's GPUs, if they are more than the `seen` of one rank.
std::optional<int> gpus_beyond(const Context& context, int seen);

}  // namespace skerry::autotune
