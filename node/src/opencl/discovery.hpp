#pragma once

#include <memory>

#include "skerry/detail/device.hpp"

namespace skerry::detail::opencl {

std::unique_ptr<Device> open_device(DeviceChoice choice, const DeviceLimits& limits, int threads);

}  // namespace skerry::detail::opencl
