#pragma once

#include "cpu/cpu_device.hpp"
#include "scheduled_product.hpp"

namespace skerry::detail::cpu {

std::unique_ptr<PartKernels> make_part_kernels(const Portion& portion,
                                               const EdgePartition& partition,
                                               const ProductSetup& setup, Resources resources);

}  // namespace skerry::detail::cpu
