#include "communication/gpu_deal.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <sstream>

#include "skerry/detail/host.hpp"

namespace skerry::detail {

GpuDeal deal_gpus(const std::vector<std::vector<SeenGpu>>& by_rank) {
  std::map<std::string, int> takers;
  for (const std::vector<SeenGpu>& seen : by_rank) {
    for (const SeenGpu& gpu : seen) takers.try_emplace(gpu.identity);
  }
  GpuDeal deal{std::vector<std::optional<int>>(by_rank.size()), static_cast<int>(takers.size())};

  // Those with the least choice go first.
  std::vector<std::size_t> turns(by_rank.size());
  std::iota(turns.begin(), turns.end(), std::size_t{0});
  std::ranges::stable_sort(turns, {}, [&](std::size_t rank) { return by_rank[rank].size(); });
  // No rank goes far until each has had its chance of a near one.
  for (int full = 1; !turns.empty(); ++full) {
    for (const bool must_be_near : {true, false}) {
      std::erase_if(turns, [&](std::size_t rank) {
        const std::vector<SeenGpu>& seen = by_rank[rank];
        const auto free = std::ranges::find_if(seen, [&](const SeenGpu& gpu) {
          return takers[gpu.identity] < full && (gpu.is_near || !must_be_near || seen.size() == 1);
        });
        if (free == seen.end()) return seen.empty();
        ++takers[free->identity];
        deal.numbers[rank] = static_cast<int>(free - seen.begin());
        return true;
      });
    }
  }
  return deal;
}

GpuDeal deal_gpus(const Communicator& node, const std::vector<DeviceInfo>& devices) {
  const std::vector<int> allowed = allowed_processors();
  std::string lines;
  for (std::size_t number = 0; number < devices.size() && devices[number].gpu; ++number) {
    const DeviceInfo& gpu = devices[number];
    // The slices of one card share an address, and some drivers give all cards one UUID.
    const std::string identity = gpu.uuid + gpu.pci_address;
    lines += fmt::format(
        "{:d} {}\n", std::ranges::includes(PciDevice::at(gpu.pci_address).near_processors, allowed),
        identity.empty() ? std::to_string(number) : identity);
  }
  std::vector<std::vector<SeenGpu>> by_rank;
  for (const std::string& text : node.allgather(lines)) {
    std::vector<SeenGpu>& seen = by_rank.emplace_back();
    std::istringstream in(text);
    for (SeenGpu gpu; in >> gpu.is_near >> gpu.identity;) seen.push_back(gpu);
  }
  return deal_gpus(by_rank);
}

}  // namespace skerry::detail
