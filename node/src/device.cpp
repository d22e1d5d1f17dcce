#include "skerry/detail/device.hpp"

#include "cpu/cpu_device.hpp"
#include "hybrid/combine.hpp"
#include "opencl/discovery.hpp"
#include "skerry/detail/tuple_kernels.hpp"
#include "skerry/error.hpp"

namespace skerry::detail {

#ifndef SKERRY_HAS_OPENCL

DeviceInfo Device::find(DeviceChoice, const DeviceLimits&) {
  throw Error(Fault::resources, "this build of Skerry has no OpenCL; use --device cpu");
}

std::unique_ptr<Device> opencl::open_device(DeviceChoice choice, const DeviceLimits& limits, int) {
  Device::find(choice, limits);
  return nullptr;
}

// No second device can be opened, so it never comes to this.
std::unique_ptr<Device> hybrid::combine(std::unique_ptr<Device>, std::unique_ptr<Device>, int,
                                        const Sharing&) {
  return nullptr;
}

#endif

std::unique_ptr<Device> Device::open(DeviceChoice choice, const DeviceLimits& limits, int threads,
                                     const Sharing& sharing) {
  if (choice.kind == DeviceKind::cpu) return cpu::open_device(limits, threads);
  std::unique_ptr<Device> device = opencl::open_device(choice, limits, threads);
  if (choice.kind != DeviceKind::hybrid) return device;
  return hybrid::combine(cpu::open_device(limits, threads), std::move(device), threads, sharing);
}

std::unique_ptr<TupleKernels> Device::tuple_kernels(const Buffer<Tuple>& /*tuples*/) {
  return nullptr;
}

}  // namespace skerry::detail
