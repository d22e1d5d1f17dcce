#pragma once

#include "skerry/communicator.hpp"
#include "skerry/plan.hpp"

namespace skerry::autotune {

/// Collective. Rank 0's plan. Ranks with unlike processors round a model's times differently, so
/// each must not choose for itself.
inline Plan shared(const Communicator& world, const Plan& plan) {
  return {.grid = world.broadcast(plan.grid, 0),
          .threads = world.broadcast(plan.threads, 0),
          .device = world.broadcast(plan.device, 0),
          .variant = world.broadcast(plan.variant, 0),
          .order = world.broadcast(plan.order, 0),
          .limits = world.broadcast(plan.limits, 0),
          .tuning = world.broadcast(plan.tuning, 0)};
}

}  // namespace skerry::autotune
