#pragma once

#include "skerry/profile.hpp"

namespace skerry::autotune {

/// Collective; only rank 0 learns the hardware. Loading the OpenCL drivers can take a second, so
/// they are listed only on request.
Machine describe_machine(const Context& context, bool with_drivers);

/// Collective. The first few OpenCL devices, as far as every node has devices of the same kinds.
std::vector<DeviceInfo> common_devices(const Context& context);

}  // namespace skerry::autotune
