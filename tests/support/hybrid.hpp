#pragma once

#include <gmock/gmock.h>

#include "skerry/detail/device.hpp"
#include "support/graphs.hpp"

namespace skerry::test {

/// Plans that force a hybrid to split its rows and to change sides, on every grid, with unified
/// memory and without. There are none in a build without OpenCL, or beyond four ranks,
/// where opening so many devices takes long.
class ForcedHybrids {
 public:
  explicit ForcedHybrids(const Context& context) : context_(context) {
    const std::vector<GridShape> grids = all_grids(context.world().size());
    const std::size_t count = context.world().size() == 1 ? 4 : grids.size();
    for (std::size_t i = 0; built_with_opencl() && context.world().size() <= 4 && i < count; ++i) {
      plans_.push_back({.grid = grids[i % grids.size()],
                        .device = {DeviceKind::hybrid},
                        .order = i / 2 % 2 == 0 ? Order::degree : Order::natural,
                        .limits = {.unified_memory = i % 2 == 1},
                        .tuning = {.sharing = {.cpu_share = i % 2 == 0 ? 0.4 : 0.7,
                                               .turn_length = 1 + static_cast<int>(i / 2)}}});
      open_.emplace_back(context, plans_.back());
    }
  }

  const std::vector<Plan>& plans() const { return plans_; }

  /// Collective.
  void expect_both_have_worked() const {
    for (const Grid& grid : open_) {
      DeviceUsage usage;
      for (const DeviceUsage& part : context_.world().allgather(grid.device().usage()))
        usage += part;
      EXPECT_GT(usage.cpu_steps, 0);
      EXPECT_GT(usage.device_steps, 0);
      EXPECT_TRUE(usage.hand_overs > 0 || (usage.cpu_work > 0 && usage.device_work > 0));
    }
  }

 private:
  Context context_;
  std::vector<Plan> plans_;
  std::vector<Grid> open_;
};

}  // namespace skerry::test
