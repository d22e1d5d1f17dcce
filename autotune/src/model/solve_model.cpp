// A solve takes as long as its work shared among the threads, plus a wait at each level.

#include <algorithm>
#include <cmath>

#include "model/matrix_models.hpp"
#include "model/small_work.hpp"
#include "skerry/variants.hpp"

namespace skerry::autotune {

std::vector<std::string> SolveModel::variants(const std::optional<std::string>& asked,
                                              DeviceKind /*device*/) const {
  if (asked) return {to_string(parse_solve_variant(*asked))};
  return {to_string(SolveVariant::sync_free), to_string(SolveVariant::level)};
}

bool SolveModel::variant_runs_on(const std::string& variant, const DeviceInfo& device) const {
  return device.device_scope || parse_solve_variant(variant) == SolveVariant::level;
}

// Where indices follow a mesh, a chain crosses it along each axis. Where they are random, the
// longest rising path is about e times the degree, and near neighbours lengthen it.
double SolveModel::levels() const {
  const double rows = std::max(features().vertices, 1.0);
  const double degree = features().entries / rows;
  if (!shape_.is_lattice() || shape_.locality() < 0.9) {
    const double at_random = 2.7 * degree * (1 + features().degree_variation);
    return std::clamp(at_random + shape_.locality() * std::sqrt(rows) / 2, 1.0, rows);
  }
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
    const double wait = 8 * stall(sets.graph, processor) * (1 + features().degree_variation / 3) +
                        (by_levels ? processor.launch(1) : 0);
    prediction.compute = entries * processor.seconds({.bytes = item, .vertex = 1}, sets, 1) +
                         levels() * wait + processor.hand_over(0);
  } else {
    // The given order keeps locality. That of the levels keeps a row from waiting for the last.
    const double scattered = by_levels ? 1 : block.scattered;
    const double ragged = std::min(4 * features().degree_variation, 1.0);
    const double threads = std::clamp<double>(width / (by_levels ? 2048 : 512 + 1024 * scattered),
                                              1, processor.threads());
    const double streamed = uncached(sets.graph, threads, processor) * item;
    const auto far_reads = [&](double count) {
      return count * (processor.seconds({.vertex = 1}, sets, threads) -
                      processor.seconds({.vertex = 1}, {}, threads));
    };
    // Unknowns that other threads have solved come from their caches.
    const double sharing = 1 + (threads - 1) * (by_levels ? 0.15 : 0.02 + 0.3 * scattered);
    const double in_level_order =
        0.3 + 0.15 * shape_.locality() + 0.25 * std::min(features().degree_variation, 2.0);
    const Demand entry{.operations = sharing * (by_levels ? in_level_order : 0.25),
                       .bytes = streamed};
    const Demand row{.operations = sharing * (by_levels ? 0.8 + 1.2 * ragged : 1.5 + 2 * ragged),
                     .bytes = 3 * streamed};
    prediction.compute = entries * processor.seconds(entry, sets, threads) +
                         block.rows * processor.seconds(row, sets, threads) +
                         far_reads(entries * block.scattered + 3 * block.rows * scattered) +
                         (by_levels && threads > 1 ? levels() / 2 : 1) * processor.launch(threads);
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
