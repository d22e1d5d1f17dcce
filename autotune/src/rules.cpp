// The plain rules behind `auto`, which docs/commands.md states.

#include <algorithm>

#include "skerry/autotune.hpp"
#include "skerry/bfs.hpp"

namespace skerry::autotune {
namespace {

// Even degrees that are few, or that join nearby vertices, make for many thin levels.
bool is_mesh_like(const Features& features) {
  return features.degree_variation < 1 &&
         (features.locality >= 0.75 || features.entries <= 6 * features.vertices);
}

// An expand moves bits and a fold moves parents, so the grid is tall, as far as a block's columns
// then fit 32-bit indices.
GridShape choose_grid(int ranks, double vertices, BfsVariant variant) {
  const int tallness = variant == BfsVariant::lockstep   ? ranks
                       : variant == BfsVariant::top_down ? 1
                                                         : 8;
  int columns = 1;
  for (int c = 2; c * c <= ranks; ++c) {
    const bool too_tall = vertices / columns > 0x1p30;
    if (ranks % c == 0 && (too_tall || c * c <= ranks / tallness)) columns = c;
  }
  return {ranks / columns, columns};
}

// A GPU pays on wide levels of a large graph, if each rank has one of its own that is large enough.
DeviceChoice choose_device(const Context& context, const Features& features, BfsVariant variant,
                           const DeviceLimits& limits) {
  const double ranks = context.world().size();
  if (variant == BfsVariant::lockstep || features.entries / ranks < 1 << 22) return {};

  const double bytes = (12 * features.entries + 64 * features.vertices) / ranks;
  const double largest_array =
      8 * std::max(features.vertices / ranks, features.entries / ranks / 8);
  std::vector<DeviceInfo> gpus = opencl_devices();
  std::erase_if(gpus, [](const DeviceInfo& device) { return !device.gpu; });
  const bool fit = std::all_of(gpus.begin(), gpus.end(), [&](const DeviceInfo& gpu) {
    const std::size_t memory = std::min(gpu.memory, limits.memory.value_or(gpu.memory));
    return bytes <= static_cast<double>(memory) &&
           largest_array <= static_cast<double>(gpu.largest_allocation);
  });
  const bool suits = fit && static_cast<int>(gpus.size()) >= context.node().size();
  return {context.world().any(!suits) ? DeviceKind::cpu : DeviceKind::gpu};
}

}  // namespace

void require_feasible(const Context& context, Kernel /*kernel*/, const Wishes& wishes) {
  parse_bfs_variant(wishes.variant.value_or(""));
  Graph::require_feasible(context, {.grid = wishes.grid,
                                    .threads = wishes.threads,
                                    .device = wishes.device.value_or(DeviceChoice{}),
                                    .limits = wishes.limits});
}

Plan plan(const Context& context, const Features& features, Kernel /*kernel*/,
          const Wishes& wishes) {
  // Sums of floating-point numbers may round differently on different ranks.
  const Features agreed = context.world().broadcast(features, 0);
  const BfsVariant suited =
      is_mesh_like(agreed) ? BfsVariant::lockstep : BfsVariant::direction_optimizing;
  const BfsVariant variant = wishes.variant ? parse_bfs_variant(*wishes.variant) : suited;
  return {
      .grid = wishes.grid.value_or(choose_grid(context.world().size(), agreed.vertices, variant)),
      .threads = wishes.threads.value_or(context.threads()),
      .device =
          wishes.device ? *wishes.device : choose_device(context, agreed, variant, wishes.limits),
      .variant = to_string(variant),
      .order = wishes.order.value_or(is_mesh_like(agreed) ? Order::natural : Order::degree),
      .limits = wishes.limits};
}

Plan plan(const Entries& entries, Kernel kernel, const Wishes& wishes) {
  return plan(entries.context, features_of(entries), kernel, wishes);
}

}  // namespace skerry::autotune
