#pragma once

#include <memory>

#include "skerry/detail/device.hpp"

namespace skerry::detail::hybrid {

/// One Device out of the CPU, with its `threads`, and an OpenCL device.
std::unique_ptr<Device> combine(std::unique_ptr<Device> cpu, std::unique_ptr<Device> device,
                                int threads, const Sharing& sharing);

}  // namespace skerry::detail::hybrid
