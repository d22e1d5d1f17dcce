#pragma once

#include <optional>
#include <string>
#include <vector>

#include "skerry/communicator.hpp"
#include "skerry/devices.hpp"

// Which GPU each rank of a node takes. A launcher may hide some from it, so a number means nothing
// to another rank.
namespace skerry::detail {

struct SeenGpu {
  std::string identity;
  bool is_near = false;  ///< To the rank's processors.
};

struct GpuDeal {
  std::vector<std::optional<int>> numbers{};  ///< By rank, in its own list, unless that is empty.
  int gpus = 0;                               ///< Different ones.
};

/// From what each rank sees. A GPU of its own comes first, and then a near one.
GpuDeal deal_gpus(const std::vector<std::vector<SeenGpu>>& by_rank);

/// Collective over the ranks of one node, each with its own OpenCL devices.
GpuDeal deal_gpus(const Communicator& node, const std::vector<DeviceInfo>& devices);

}  // namespace skerry::detail
