#pragma once

#include <cstddef>

#include "skerry/devices.hpp"

// On a single rank, an OpenCL device runs the thin steps of a search one after another in one
// launch. The kernels, the hybrid and the autotuner agree here on what is thin.
namespace skerry::detail {

/// The edges that one work-group gets through in the time of a visit to the host.
inline constexpr std::size_t edges_for_one_group = 8192;

/// The work-groups of such a launch. A CPU's would spin while the system runs something else.
inline std::size_t team_groups(const DeviceInfo& device) {
  return device.gpu && device.device_scope ? static_cast<std::size_t>(device.compute_units) : 1;
}

inline std::size_t most_thin_edges(const DeviceInfo& device) {
  return team_groups(device) * edges_for_one_group;
}

}  // namespace skerry::detail
