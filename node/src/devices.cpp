#include "skerry/devices.hpp"

#include "cpu/simd.hpp"
#include "skerry/detail/host.hpp"

namespace skerry {

void DeviceUsage::operator+=(const DeviceUsage& more) {
  bytes_copied += more.bytes_copied;
  cpu_steps += more.cpu_steps;
  device_steps += more.device_steps;
  hand_overs += more.hand_overs;
  cpu_work += more.cpu_work;
  device_work += more.device_work;
}

std::string node_name() {
  return detail::host_name();
}

DeviceInfo cpu_info() {
  const std::size_t memory = detail::available_memory();
  return {.name = detail::processor_name(),
          .compute_units = detail::usable_processors(),
          .memory = memory,
          .largest_allocation = memory,
          .simd = detail::cpu::has_avx2() ? "avx2" : "none"};
}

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

#endif

}  // namespace skerry
