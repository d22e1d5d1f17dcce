#pragma once

#include "opencl/opencl_device.hpp"
#include "scheduled_product.hpp"

namespace skerry::detail::opencl {

std::unique_ptr<PartKernels> make_part_kernels(OpenClDevice& device, const Portion& portion,
                                               const EdgePartition& partition,
                                               const ProductSetup& setup);

}  // namespace skerry::detail::opencl
