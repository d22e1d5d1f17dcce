#include "layout/device_tuples.hpp"

#include <limits>

namespace skerry::detail {

DeviceTuples::DeviceTuples(const Grid& grid, const Entries& entries) : device_(&grid.device()) {
  if (can_take(grid, entries.tuples.size(), std::max(entries.rows, entries.columns)))
    device_->attempt([&] { kernels_ = device_->tuple_kernels(entries.tuples); });
}

bool DeviceTuples::can_take(const Grid& grid, std::size_t tuples, Index size) {
  constexpr std::size_t most = std::numeric_limits<std::int32_t>::max();
  return grid.world().size() == 1 && grid.plan().device.kind != DeviceKind::cpu && tuples > 0 &&
         tuples <= most && to_size(size) <= most;
}

bool DeviceTuples::builds_sooner(const Grid& grid, std::size_t tuples, Index size) {
  return can_take(grid, tuples, size) &&
         (grid.plan().limits.always_builds ||
          (grid.device_info().gpu && tuples >= least_tuples_for_a_gpu));
}

}  // namespace skerry::detail
