#include "skerry/detail/device.hpp"

#include "cpu/cpu_device.hpp"
#include "hybrid/combine.hpp"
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

// No second device can be opened, so it never comes to this.
std::unique_ptr<detail::Device> detail::hybrid::combine(std::unique_ptr<Device>,
                                                        std::unique_ptr<Device>, int,
                                                        const Sharing&) {
  return nullptr;
}

#endif

std::unique_ptr<detail::Device> detail::Device::open(DeviceChoice choice,
                                                     const DeviceLimits& limits, int threads,
                                                     int rank_on_node, const Sharing& sharing) {
  if (choice.kind == DeviceKind::cpu) return cpu::open_device(limits, threads);
  std::unique_ptr<Device> device = opencl::open_device(choice, limits, threads, rank_on_node);
  if (choice.kind != DeviceKind::hybrid) return device;
  return hybrid::combine(cpu::open_device(limits, threads), std::move(device), threads, sharing);
}

void DeviceUsage::operator+=(const DeviceUsage& more) {
  bytes_copied += more.bytes_copied;
  cpu_steps += more.cpu_steps;
  device_steps += more.device_steps;
  hand_overs += more.hand_overs;
  cpu_work += more.cpu_work;
  device_work += more.device_work;
}

}  // namespace skerry
