// Makes each OpenCL device pose as an integrated GPU, without the features that GPU_LACKS lists:
// fp64, int64_base_atomics and device_scope. Under GPU_PER_TASK, each rank sees another one.

#include <CL/cl_ext.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <string_view>

#include "next.hpp"

namespace {

bool lacks(const char* feature) {
  const char* list = std::getenv("GPU_LACKS");
  return list != nullptr && std::strstr(list, feature) != nullptr;
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" cl_int clGetDeviceInfo(cl_device_id device, cl_device_info what, size_t room,
                                  void* answer, size_t* length) {
  if (what == CL_DEVICE_UUID_KHR && std::getenv("GPU_PER_TASK") != nullptr) {
    const pid_t own = getpid();
    std::memcpy(answer, &own, sizeof own);
    return CL_SUCCESS;
  }
  if (what == CL_DEVICE_EXTENSIONS && std::getenv("GPU_PER_TASK") != nullptr) {
    constexpr std::string_view list = "cl_khr_fp64 cl_khr_int64_base_atomics cl_khr_device_uuid";
    if (length != nullptr) *length = list.size() + 1;
    if (answer != nullptr) std::memcpy(answer, list.data(), list.size() + 1);
    return CL_SUCCESS;
  }
  const cl_int status =
      skerry::test::next(clGetDeviceInfo, "clGetDeviceInfo")(device, what, room, answer, length);
  if (status != CL_SUCCESS || answer == nullptr) return status;
  if (what == CL_DEVICE_TYPE) *static_cast<cl_device_type*>(answer) = CL_DEVICE_TYPE_GPU;
  if (what == CL_DEVICE_LOCAL_MEM_SIZE)
    *static_cast<cl_ulong*>(answer) = std::min<cl_ulong>(*static_cast<cl_ulong*>(answer), 64 << 10);
  if (what == CL_DEVICE_EXTENSIONS) {
    for (const char* feature : {"fp64", "int64_base_atomics"}) {
      char* name = std::strstr(static_cast<char*>(answer), feature);
      if (name != nullptr && lacks(feature)) *name = '_';
    }
  }
  if (!lacks("device_scope")) return status;
  if (what == CL_DEVICE_ATOMIC_FENCE_CAPABILITIES)
    *static_cast<cl_bitfield*>(answer) &= ~cl_bitfield{CL_DEVICE_ATOMIC_SCOPE_DEVICE};
  if (what == CL_DEVICE_OPENCL_C_VERSION)
    std::ranges::copy(std::string_view("OpenCL C 1.2"), static_cast<char*>(answer));
  return status;
}
