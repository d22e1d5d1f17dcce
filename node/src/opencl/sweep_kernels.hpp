#pragma once

#include "opencl/opencl_device.hpp"
#include "skerry/detail/sweep_kernels.hpp"

namespace skerry::detail::opencl {

std::unique_ptr<SweepKernels> make_sweep_kernels(OpenClDevice& device, const SweepSetup& setup);

}  // namespace skerry::detail::opencl
