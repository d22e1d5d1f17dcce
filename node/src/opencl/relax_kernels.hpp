#pragma once

#include "opencl/opencl_device.hpp"
#include "skerry/detail/operators/relax_kernels.hpp"

namespace skerry::detail::opencl {

std::unique_ptr<RelaxKernels> make_relax_kernels(OpenClDevice& device, const RelaxSetup& setup);

}  // namespace skerry::detail::opencl
