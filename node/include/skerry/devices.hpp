#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace skerry {

/// A processor that kernels can run on.
struct DeviceInfo {
  std::string name;
  std::string platform{};  ///< The OpenCL platform; empty for the CPU's own kernels.
  std::string driver{};    ///< Its version.
  bool gpu = false;
  int compute_units = 1;
  std::size_t memory = 0;              ///< Bytes in all.
  std::size_t largest_allocation = 0;  ///< Bytes in one buffer.
  bool unified_memory = true;          ///< It works on the host's memory in place.
  bool fp64 = true;
  bool atomics64 = true;
  std::string simd{};  ///< The instruction set that the CPU's kernels use.
  /// Its work-groups can pass data to each other while they run.
  bool device_scope = true;
  std::string uuid{};         ///< Empty if the driver has none to give.
  std::string pci_address{};  ///< Likewise; as in `0000:c1:00.0`.
  bool is_host =
      false;  ///< An OpenCL device that runs on the host's processors, if only as a simulated GPU.

  /// Whether kernels can work in double precision, for which many also need atomics of that width.
  bool has_doubles() const { return fp64 && atomics64; }
};

/// What has been done with a device since it was opened.
struct DeviceUsage {
  std::size_t bytes_copied = 0;  ///< Between host and device; 0 on unified memory.
  // The others are a hybrid's.
  std::size_t cpu_steps = 0;  ///< Iterations, and products that it had rows of.
  std::size_t device_steps = 0;
  std::size_t hand_overs = 0;  ///< Of a search, from either processor to the other.
  double cpu_work = 0;         ///< The entries or terms of those products.
  double device_work = 0;

  /// Adds each figure.
  void operator+=(const DeviceUsage& more);
};

/// The host name of the node that this process runs on.
std::string node_name();

/// This node's CPU, with the processors that the job may use and the memory that is free now.
DeviceInfo cpu_info();

/// Without it there are no OpenCL devices, and a plan for any device but the CPU is an Error.
bool built_with_opencl();

/// This node's OpenCL devices, GPUs first. `opencl:N` names the N-th.
std::vector<DeviceInfo> opencl_devices();

}  // namespace skerry
