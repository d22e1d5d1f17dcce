#pragma once

#include "hybrid/dispatcher.hpp"
#include "skerry/detail/operators/relax_kernels.hpp"

namespace skerry::detail::hybrid {

/// The other `operators` go on where a search ends.
std::unique_ptr<RelaxKernels> make_relax_kernels(Processors& processors,
                                                 Both<std::unique_ptr<RelaxKernels>> kernels,
                                                 const RelaxSetup& setup, Dispatcher& operators);

}  // namespace skerry::detail::hybrid
