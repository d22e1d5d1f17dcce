// A solve takes as long as its work shared among the threads, plus a wait at each level.

#include <algorithm>
#include <cmath>

#include "model/matrix_models.hpp"
#include "skerry/variants.hpp"

namespace skerry::autotune {

std::vector<std::string> SolveModel::variants(const std::optional<std::string>& wished,
                                              DeviceKind /*device*/) const {
  if (wished) return {to_string(parse_solve_variant(*wished))};
  return {to_string(SolveVariant::sync_free), to_string(SolveVariant::level)};
}

// Where indices follow a mesh, a chain crosses it along each axis. Where they are random, the
// longest rising path is about e times the degree.
double SolveModel::levels() const {
  const double rows = std::max(features().vertices, 1.0);
  const double degree = features().entries / rows;
  if (!shape_.is_lattice() || shape_.locality() < 0.9)
    return std::clamp(2.7 * degree * (1 + features().degree_variation), 1.0, rows);
  const double dimension = 1 + std::log2(std::max(features().growth, 1.0));
  return std::min(std::pow(rows, 1 / dimension) * std::max(dimension, degree / 4), rows);
}

Prediction SolveModel::predict(const Plan& plan, const Hardware& hardware) const {
  // Rows go to their owners whatever the grid, so only the analysis depends on its shape.
  Plan by_rows = plan;
  by_rows.grid = {plan.grid.value().rows * plan.grid.value().columns, 1};
  const BlockShare block = share_under(by_rows);
  const Processor& processor = hardware.processor;
  const bool by_levels = parse_solve_variant(plan.variant) == SolveVariant::level;
  const double item = workload_.value_bytes + sizeof(LocalIndex);
  const double entries = block.entries / 2;
  const WorkingSets sets{0, workload_.value_bytes * block.piece, item * entries};
  const double width = entries / levels();

  Prediction prediction = start(plan, hardware, 1);
  prediction.preparation +=
      block.entries * hardware.host.seconds({.operations = 10, .bytes = 60}, sets, 1) +
      hardware.row.all_to_all(2 * item * block.entries / plan.grid.value().columns,
                              plan.grid.value().columns - 1);
  if (processor.device() != nullptr) {
    const double wait =
        by_levels ? processor.launch(1) : 4 * processor.seconds({.stalls = 1}, sets, 1);
    prediction.compute =
        entries * processor.seconds({.bytes = item, .vertex = 1}, sets, 1) + levels() * wait;
  } else {
    const double threads =
        std::clamp<double>(width / (by_levels ? 1024 : 256), 1, processor.threads());
    const double scattered = by_levels ? 1 : block.scattered;
    prediction.compute =
        entries * processor.seconds({.operations = 0.5, .bytes = item, .vertex = block.scattered},
                                    sets, threads) +
        block.piece *
            processor.seconds({.operations = 2, .bytes = 3 * item, .vertex = 3 * scattered}, sets,
                              threads) +
        (by_levels && threads > 1 ? levels() : 1) * processor.launch(threads);
  }
  if (block.ranks == 1) return prediction;

  // Ranks with ranges of the indices work one after the other, but for some overlap.
  const bool has_ranges = plan.order != Order::degree;
  const double rounds = has_ranges ? std::min(levels(), 16.0 + 8 * block.ranks) : levels();
  prediction.compute *= has_ranges ? 1 + (block.ranks - 1) * (shape_.is_lattice() ? 0.5 : 0.9) : 1;
  const double partners = std::max(block.expand_partners, 1.0);
  const double batch = workload_.value_bytes * block.expanded / 2 / rounds;
  prediction.compute += 2 * rounds * processor.hand_over(batch);
  prediction.communication = rounds * hardware.world.all_to_all(batch / partners, partners);
  return prediction;
}

}  // namespace skerry::autotune
