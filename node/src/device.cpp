#include "skerry/detail/device.hpp"

#include "cpu/cpu_device.hpp"
#include "opencl/discovery.hpp"
#include "skerry/error.hpp"

namespace skerry {

#ifdef SKERRY_HAS_OPENCL

bool built_with_opencl() {
  return true;
}

#else

bool built_with_opencl() {
  return false;
}

std::vector<DeviceInfo> opencl_devices() {
  return {};
}

std::unique_ptr<detail::Device> detail::opencl::open_device(DeviceChoice, const DeviceLimits&, int,
                                                            int) {
  throw Error(Fault::resources, "this build of Skerry has no OpenCL; use --device cpu");
}

#endif

std::unique_ptr<detail::Device> detail::Device::open(DeviceChoice choice,
                                                     const DeviceLimits& limits, int threads,
                                                     int rank_on_node) {
  if (choice.kind == DeviceKind::cpu) return cpu::open_device(limits, threads);
  return opencl::open_device(choice, limits, threads, rank_on_node);
}

}  // namespace skerry
