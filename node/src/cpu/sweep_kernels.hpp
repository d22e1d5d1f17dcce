#pragma once

#include "skerry/detail/sweep_kernels.hpp"

namespace skerry::detail::cpu {

std::unique_ptr<SweepKernels> make_sweep_kernels(const SweepSetup& setup, int threads);

}  // namespace skerry::detail::cpu
