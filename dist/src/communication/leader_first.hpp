#pragma once

#include "skerry/grid.hpp"

namespace skerry::detail {

/// Collective. Runs `work`, which may compile kernels and may throw. Ranks would race on the
/// driver's cache of compiled kernels, so one on each node goes first.
template <class Work>
void compile_leader_first(const Grid& grid, Work&& work) {
  const bool leads =
      grid.plan().device.kind == DeviceKind::cpu || grid.context().node().rank() == 0;
  for (const bool first : {true, false}) {
    grid.world().together([&] {
      if (leads == first) work();
    });
  }
}

}  // namespace skerry::detail
