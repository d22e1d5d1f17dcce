#include "cpu/sweep_kernels.hpp"

#ifdef SKERRY_HAS_OPENCL
#include "opencl/sweep_kernels.hpp"
#endif

namespace skerry::detail {

std::unique_ptr<SweepKernels> SweepKernels::on([[maybe_unused]] Device& device,
                                               const SweepSetup& setup, int threads) {
#ifdef SKERRY_HAS_OPENCL
  if (auto* other = dynamic_cast<opencl::OpenClDevice*>(&device))
    return opencl::make_sweep_kernels(*other, setup);
#endif
  return cpu::make_sweep_kernels(setup, threads);
}

}  // namespace skerry::detail
