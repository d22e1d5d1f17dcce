#include "opencl/discovery.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "opencl/opencl_device.hpp"
#include "skerry/detail/arithmetic.hpp"
#include "skerry/error.hpp"

namespace skerry {
namespace detail::opencl {
namespace {

struct Found {
  cl::Device device;
  DeviceInfo info;
};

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

const Found& choose(const std::vector<Found>& found, DeviceChoice choice, int rank_on_node) {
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
  if (!choice.number) return found[gpus > 0 ? to_size(rank_on_node) % gpus : 0];
  if (to_size(*choice.number) >= eligible) {
    throw Error(Fault::resources,
                fmt::format("there is no OpenCL {} {} on this node, whose last is number {}", kind,
                            *choice.number, eligible - 1));
  }
  return found[to_size(*choice.number)];
}

DeviceInfo limited(DeviceInfo info, const DeviceLimits& limits) {
  info.memory = std::min(info.memory, limits.memory.value_or(info.memory));
  info.largest_allocation =
      std::min(info.largest_allocation, limits.allocation.value_or(info.largest_allocation));
  info.largest_allocation -= info.largest_allocation % Pages::slack;
  info.unified_memory = info.unified_memory && limits.unified_memory;
  info.fp64 = info.fp64 && limits.fp64;
  info.atomics64 = info.atomics64 && limits.atomics64;
  info.device_scope = info.device_scope && limits.device_scope;
  return info;
}

}  // namespace

std::unique_ptr<Device> open_device(DeviceChoice choice, const DeviceLimits& limits, int threads,
                                    int rank_on_node) {
  const std::vector<Found> found = find_devices();
  const Found& chosen = choose(found, choice, rank_on_node);
  return std::make_unique<OpenClDevice>(chosen.device, limited(chosen.info, limits), threads);
}

}  // namespace detail::opencl

DeviceInfo detail::Device::find(DeviceChoice choice, const DeviceLimits& limits, int rank_on_node) {
  return opencl::limited(opencl::choose(opencl::find_devices(), choice, rank_on_node).info, limits);
}

std::vector<DeviceInfo> opencl_devices() {
  std::vector<DeviceInfo> infos;
  for (const auto& found : detail::opencl::find_devices()) infos.push_back(found.info);
  return infos;
}

}  // namespace skerry
