#pragma once

#include "skerry/detail/operators/relax_kernels.hpp"

namespace skerry::detail::cpu {

std::unique_ptr<RelaxKernels> make_relax_kernels(const RelaxSetup& setup, int threads);

}  // namespace skerry::detail::cpu
