#pragma once

#include <cstddef>
#include <string>
#include <vector>

// What the operating system says about this process and the node that it runs on.
namespace skerry::detail {

/// Bytes that can still be taken: the node's free memory, or less under a cgroup's limit.
std::size_t available_memory();

std::size_t resident_memory();
std::size_t peak_resident_memory();

/// The processors that this process may run on.
std::vector<int> allowed_processors();

/// How many processors the job may use on this node, under its cgroup's cpuset and quota.
int usable_processors();

/// What Linux knows of a device on the PCI bus. It is empty if there is no such device.
struct PciDevice {
  std::vector<int> near_processors{};
  /// Bytes of the host's memory that an AMD GPU can map, beyond what the firmware has set aside.
  std::size_t mappable_memory = 0;

  static PciDevice at(const std::string& address,
                      const std::string& folder = "/sys/bus/pci/devices");
};

std::string processor_name();
std::string host_name();

}  // namespace skerry::detail
