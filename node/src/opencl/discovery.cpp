#include "opencl/discovery.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <vector>

#include "opencl/opencl_device.hpp"
#include "skerry/detail/arithmetic.hpp"
#include "skerry/detail/host.hpp"
#include "skerry/error.hpp"

namespace skerry {
namespace detail::opencl {
namespace {

struct Found {
  cl::Device device;
  DeviceInfo info;
};

// For what an extension adds.
template <class T>
std::optional<T> ask(const cl::Device& device, const char* extension, cl_device_info what) {
  if (device.getInfo<CL_DEVICE_EXTENSIONS>().find(extension) == std::string::npos)
    return std::nullopt;
  T answer{};
  const cl_int status = clGetDeviceInfo(device(), what, sizeof answer, &answer, nullptr);
  return status == CL_SUCCESS ? std::optional(answer) : std::nullopt;
}

std::string uuid_of(const cl::Device& device) {
  const auto bytes =
      ask<std::array<cl_uchar, CL_UUID_SIZE_KHR>>(device, "cl_khr_device_uuid", CL_DEVICE_UUID_KHR);
  return bytes ? fmt::format("{:02x}", fmt::join(*bytes, "")) : "";
}

std::string pci_address_of(const cl::Device& device) {
  const auto spelled = [](cl_uint domain, cl_uint bus, cl_uint slot, cl_uint function) {
    return fmt::format("{:04x}:{:02x}:{:02x}.{:x}", domain, bus, slot, function);
  };
  if (const auto at = ask<cl_device_pci_bus_info_khr>(device, "cl_khr_pci_bus_info",
                                                      CL_DEVICE_PCI_BUS_INFO_KHR))
    return spelled(at->pci_domain, at->pci_bus, at->pci_device, at->pci_function);
  // ROCm's own answer, which has no domain, ends with the other three.
  constexpr cl_device_info topology_amd = 0x4037;
  const auto at =
      ask<std::array<cl_uchar, 24>>(device, "cl_amd_device_attribute_query", topology_amd);
  return at ? spelled(0, (*at)[21], (*at)[22], (*at)[23]) : "";
}

DeviceInfo describe(const cl::Platform& platform, const cl::Device& device) {
  const std::string extensions = device.getInfo<CL_DEVICE_EXTENSIONS>();
  cl_bool unified = CL_FALSE;
  device.getInfo(CL_DEVICE_HOST_UNIFIED_MEMORY, &unified);
  DeviceInfo info{.name = device.getInfo<CL_DEVICE_NAME>(),
                  .platform = platform.getInfo<CL_PLATFORM_NAME>(),
                  .driver = device.getInfo<CL_DRIVER_VERSION>(),
                  .gpu = (device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_GPU) != 0,
                  .compute_units = static_cast<int>(device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>()),
                  .memory = device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>(),
                  .largest_allocation = device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>(),
                  .unified_memory = unified != CL_FALSE,
                  .fp64 = extensions.find("cl_khr_fp64") != std::string::npos,
                  .atomics64 = extensions.find("cl_khr_int64_base_atomics") != std::string::npos};
  info.device_scope = language_with_device_scope(device, info).has_value();
  info.is_host = (device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_CPU) != 0;
  info.uuid = uuid_of(device);
  info.pci_address = pci_address_of(device);
  // An APU may report just the firmware's carve-out, but it works on the host's memory in place.
  if (info.unified_memory)
    info.memory = std::max(info.memory, PciDevice::at(info.pci_address).mappable_memory);
  return info;
}

std::vector<Found> find_devices() {
  std::vector<Found> found;
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  for (const cl::Platform& platform : platforms) {
    std::vector<cl::Device> devices;
    platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
    for (const cl::Device& device : devices) found.push_back({device, describe(platform, device)});
  }
  std::stable_partition(found.begin(), found.end(), [](const Found& f) { return f.info.gpu; });
  return found;
}

const Found& choose(const std::vector<Found>& found, DeviceChoice choice) {
  const auto gpus =
      to_size(std::count_if(found.begin(), found.end(), [](const Found& f) { return f.info.gpu; }));
  const std::size_t eligible = choice.kind == DeviceKind::gpu ? gpus : found.size();
  const char* kind = choice.kind == DeviceKind::gpu ? "GPU" : "device";
  if (eligible == 0) {
    throw Error(Fault::resources,
                fmt::format("there is no OpenCL {} on this node; `skerry devices` lists what there "
                            "is, and --device cpu always works",
                            kind));
  }
  if (!choice.number) return found.front();
  if (to_size(*choice.number) >= eligible) {
    throw Error(Fault::resources,
                fmt::format("there is no OpenCL {} {} on this node, whose last is number {}", kind,
                            *choice.number, eligible - 1));
  }
  return found[to_size(*choice.number)];
}

DeviceInfo limited(DeviceInfo info, const DeviceLimits& limits) {
  info.largest_allocation =
      std::min(info.largest_allocation, limits.allocation.value_or(info.largest_allocation));
  info.largest_allocation -= info.largest_allocation % Pages::slack;
  info.unified_memory = info.unified_memory && limits.unified_memory;
  info.memory = limits.memory_of(info.memory, info.unified_memory);
  info.fp64 = info.fp64 && limits.fp64;
  info.atomics64 = info.atomics64 && limits.atomics64;
  info.device_scope = info.device_scope && limits.device_scope;
  return info;
}

}  // namespace

std::unique_ptr<Device> open_device(DeviceChoice choice, const DeviceLimits& limits, int threads) {
  const std::vector<Found> found = find_devices();
  const Found& chosen = choose(found, choice);
  return std::make_unique<OpenClDevice>(chosen.device, limited(chosen.info, limits), threads);
}

}  // namespace detail::opencl

DeviceInfo detail::Device::find(DeviceChoice choice, const DeviceLimits& limits) {
  return opencl::limited(opencl::choose(opencl::find_devices(), choice).info, limits);
}

std::vector<DeviceInfo> opencl_devices() {
  std::vector<DeviceInfo> infos;
  for (const auto& found : detail::opencl::find_devices()) infos.push_back(found.info);
  return infos;
}

}  // namespace skerry
