#include "model/apsp_model.hpp"

#include <cmath>

#include "skerry/detail/all_pairs_kernels.hpp"
#include "skerry/variants.hpp"

namespace skerry::autotune {

using detail::batch_lanes;
using detail::tile_side;

std::vector<std::string> ApspModel::variants(const std::optional<std::string>& asked,
                                             DeviceKind /*device*/) const {
  using enum ApspVariant;
  if (asked) return {to_string(parse_apsp_variant(*asked))};
  return {to_string(sssp), to_string(floyd_warshall), to_string(recursive), to_string(min_plus)};
}

Prediction ApspModel::predict(const Plan& plan, const Hardware& hardware) const {
  Prediction prediction = start(plan, hardware, 1);
  const double ranks = share_under(plan).ranks;
  const double bytes = features().vertices * features().vertices * workload_.value_bytes / ranks;
  // Fresh memory is cleared, and then written.
  prediction.compute = hardware.host.seconds({.bytes = 4 * bytes}, {}, hardware.host.threads()) +
                       hardware.processor.hand_over(bytes);
  if (parse_apsp_variant(plan.variant) == ApspVariant::sssp) {
    add_searches(plan, hardware, prediction);
  } else {
    prediction.compute *= 2;
    // With the copies of the factors and the process itself, so that a tight fit goes to `sssp`.
    prediction.memory +=
        1.2 * bytes + 5000 * workload_.value_bytes * features().vertices / std::sqrt(ranks) + 64e6;
    prediction.device_memory = 0;  // What does not fit is streamed.
    add_products(plan, hardware, prediction);
  }
  return prediction;
}

// In a mesh the sources of a batch reach a vertex together. In a random graph each comes alone.
void ApspModel::add_searches(const Plan& plan, const Hardware& hardware,
                             Prediction& prediction) const {
  const BlockShare block = share_under(plan);
  const Processor& processor = hardware.processor;
  const bool on_device = processor.device() != nullptr;
  const double batches = std::ceil(features().vertices / batch_lanes);
  const double degree = features().entries / std::max(features().vertices, 1.0);
  const double reached = std::clamp(degree - 0.9, 0.01, 1.0);
  const double rounds = block.ranks > 1 || on_device ? 2 * depth() : 1;
  const double relaxations = shape_.is_lattice() ? 3 : on_device ? 9 : 5.5;
  const double passes = batches * reached * relaxations * (block.ranks > 1 ? 2 : 1);
  const double lane_bytes = batch_lanes * workload_.value_bytes;
  const WorkingSets sets{0, lane_bytes * block.piece, 0};
  const Demand edge{.operations = on_device ? 40 : 0.8 + workload_.value_bytes / 5,
                    .vertex = on_device ? 8.0 : 0.4};
  prediction.compute +=
      passes * (block.entries * processor.seconds(edge, sets, processor.threads()) +
                block.piece * processor.seconds({.operations = 40}, sets, processor.threads()));
  if (on_device)
    prediction.compute += rounds * (1 + batches * block.piece / (1 << 22)) *
                          (6 * processor.launch(1) + processor.hand_over(0));
  if (block.ranks == 1) return;

  const double partners = std::max(block.expand_partners + block.fold_partners, 1.0);
  const double sent = passes * (block.expanded + block.folded) * (lane_bytes + 64);
  const double exchanges = batches * rounds;
  prediction.compute += rounds * 2 * processor.hand_over(batches * lane_bytes * block.piece);
  prediction.communication =
      exchanges * hardware.world.all_to_all(sent / exchanges / partners, partners) +
      hardware.world.all_to_all(batches * lane_bytes * block.piece / block.ranks, block.ranks - 1);
}

void ApspModel::add_products(const Plan& plan, const Hardware& hardware,
                             Prediction& prediction) const {
  const auto [rows, columns] = plan.grid.value();
  const Processor& processor = hardware.processor;
  const ApspVariant variant = parse_apsp_variant(plan.variant);
  const double tiles = std::ceil(features().vertices / tile_side);
  const double side = tiles * tile_side;
  const double squarings = variant == ApspVariant::min_plus ? 3 + std::log2(depth()) / 2 : 1;
  const double terms = squarings * side * side * side / (rows * columns);
  if (const DeviceInfo* device = processor.device()) {
    // A GPU's unit adds and compares about so many floats in a second, and far fewer doubles.
    const double rate = (device->gpu ? 80e9 : 2e9) / (workload_.value_bytes > 4 ? 4 : 1);
    prediction.compute += terms / (rate * device->compute_units) + tiles * 40 * processor.launch(1);
    const double bytes = side * side * workload_.value_bytes / (rows * columns);
    const auto room = static_cast<double>(
        std::min(device->largest_allocation, plan.limits.memory.value_or(device->memory)));
    const double passes = variant == ApspVariant::floyd_warshall ? 14 : 7.5 * squarings;
    if (bytes > room) prediction.compute += processor.hand_over(passes * bytes);
  } else {
    prediction.compute += terms * processor.seconds({.operations = workload_.value_bytes / 150}, {},
                                                    processor.threads());
  }
  const double lines = squarings * side * side * workload_.value_bytes;
  const double stages = squarings * tiles * (variant == ApspVariant::recursive ? 6 : 4);
  // Halving moves more tiles, since its small products have few terms for each.
  const double factor = variant == ApspVariant::recursive ? 1.5 : 1.2;
  prediction.communication =
      stages * (hardware.row.allgather(factor * lines / rows / columns / stages) +
                hardware.column.allgather(factor * lines / rows / columns / stages));
}

}  // namespace skerry::autotune
