#include "model/spgemm_models.hpp"
#include "model/build_model.hpp"

#include <algorithm>
#include <cmath>

#include "skerry/variants.hpp"

namespace skerry::autotune {
namespace {

// What a rank of SUMMA receives: the other blocks of A in its grid row, and the rows of B that all
// of those name.
struct Stages {
  Stages(const BlockShare& block, GridShape grid, double row_length)
      : of_a(block.entries * (grid.columns - 1)),
        of_b(block.expanded * row_length),
        count(block.ranks == 1
                  ? 1
                  : grid.columns * std::ceil(1 + of_b / grid.columns / (2 * block.entries + 1))) {}

  double seconds(const BlockShare& block, GridShape grid, const Hardware& hardware,
                 double item) const {
    const double partners = std::max(block.expand_partners, 1.0);
    return (grid.columns - 1) * hardware.row.shift(item * block.entries) +
           hardware.column.all_to_all(item * of_b / partners, partners) +
           count * (3 * hardware.column.announce() + 3 * hardware.row.shift(0) +
                    5 * hardware.world.reduce());
  }

  double of_a;
  double of_b;
  double count;
};

}  // namespace

std::vector<std::string> SpgemmModel::variants(const std::optional<std::string>& asked,
                                               DeviceKind /*device*/) const {
  if (asked) return {to_string(parse_spgemm_variant(*asked))};
  return {to_string(SpgemmVariant::two_pass), to_string(SpgemmVariant::progressive)};
}

Prediction SpgemmModel::predict(const Plan& plan, const Hardware& hardware) const {
  const BlockShare block = share_under(plan);
  const GridShape grid = plan.grid.value();
  const Processor& processor = hardware.processor;
  const double item = workload_.value_bytes + sizeof(LocalIndex);
  const double rows = std::max(features().vertices, 1.0);

  // In a square, an entry is the likelier to name a row the longer that row is.
  const double mean = workload_.factor_row_length.value_or(features().entries / rows);
  const double hubs =
      workload_.factor_row_length ? 1 : 1 + std::pow(features().degree_variation, 2);
  const double terms = block.entries * mean * hubs;
  const double cells = shape_.is_lattice() ? block.entries * std::max(1.2 * features().growth, 1.0)
                                           : rows * rows / block.ranks / std::sqrt(hubs);
  const double entries = -cells * std::expm1(-terms / std::max(cells, 1.0));

  const WorkingSets sets{0, workload_.value_bytes * block.columns, item * block.entries};
  const bool counts = parse_spgemm_variant(plan.variant) == SpgemmVariant::two_pass;
  const double searches = counts                          ? 2
                          : processor.device() != nullptr ? 1 + std::min(hubs - 1, 1.0)
                                                          : 1;
  const auto time = [&](const Demand& demand) {
    return processor.seconds(demand, sets, processor.threads());
  };
  Prediction prediction = start(plan, hardware, 1);
  prediction.memory += 1.1 * item * entries;
  if (processor.device() == nullptr) {
    const double spread = shape_.is_lattice() ? 0.1 : 0.4;
    // The result's memory is new, and up to a huge page it comes by small ones, a fault for each.
    const double small_pages = std::min(item * entries, 0x1p21) / 4096;
    prediction.compute =
        processor.seconds({.operations = 900 * small_pages}, sets, 1) +
        terms * time({.operations = 0.7 + searches * spread}) +
        entries *
            time({.operations = searches, .bytes = 3 * item, .vertex = block.scattered / hubs}) +
        block.entries * time({.operations = 2 * searches, .graph = 3 * block.scattered});
  } else {
    // Each kind of row that occurs has kernels of its own.
    const double launches =
        (counts ? 30 : 75) + 40 * std::min(3 * features().degree_variation, 1.0);
    prediction.compute = terms * time({.bytes = 20 + 10 * searches}) +
                         entries * time({.bytes = 4 * item + (counts ? 0 : 60)}) +
                         launches * processor.launch(1);
    prediction.preparation += processor.hand_over(item * entries);
  }
  if (block.ranks == 1) return prediction;

  // Each stage rewrites the strips of the result that it touches.
  const Stages stages(block, grid, mean);
  const double merged = entries * (stages.count - 1) * std::max(block.scattered, 0.1);
  prediction.compute +=
      merged * time({.operations = 6, .bytes = 6 * item}) +
      (block.entries + stages.of_a + stages.of_b) *
          hardware.host.seconds({.operations = 3, .bytes = 4 * item}, sets, 1) +
      processor.hand_over(item * (stages.of_a + stages.of_b + entries + 3 * merged));
  prediction.communication = stages.seconds(block, grid, hardware, item);
  return prediction;
}

std::vector<std::string> TrianglesModel::variants(const std::optional<std::string>& asked,
                                                  DeviceKind /*device*/) const {
  return only_variant("masked", asked);
}

Prediction TrianglesModel::predict(const Plan& plan, const Hardware& hardware) const {
  const BlockShare block = share_under(plan);
  const Processor& processor = hardware.processor;
  const double length = features().entries / std::max(features().vertices, 1.0) / 2;
  const double terms = block.entries / 2 * length * (0.7 + features().degree_variation);
  const WorkingSets sets{block.columns / 8, 0, sizeof(LocalIndex) * block.entries};
  const Stages stages(block, plan.grid.value(), length);
  const bool on_device = processor.device() != nullptr;

  Prediction prediction = start(plan, hardware, 2);
  prediction.compute =
      terms * processor.seconds(on_device ? Demand{.bytes = 30} : Demand{.bitmap = 0.7}, sets,
                                processor.threads()) +
      block.entries * processor.seconds({.graph = 1.5}, sets, processor.threads()) +
      (stages.of_a + stages.of_b) * hardware.host.seconds({.operations = 2}, sets, 1) +
      processor.hand_over(sizeof(LocalIndex) * (1.5 * block.entries + stages.of_a + stages.of_b));
  if (block.ranks > 1)
    prediction.communication =
        stages.seconds(block, plan.grid.value(), hardware, sizeof(LocalIndex));
  return prediction;
}

std::vector<std::string> ChainModel::variants(const std::optional<std::string>& asked,
                                              DeviceKind /*device*/) const {
  return only_variant("diagonals", asked);
}

Prediction ChainModel::predict(const Plan& /*plan*/, const Hardware& hardware) const {
  const Processor& processor = hardware.processor;
  const double table = sizeof(std::uint64_t) * factors_ * factors_;
  const double splits = std::pow(factors_, 3) / 6;
  const bool on_device = processor.device() != nullptr;
  return {.compute = splits * processor.seconds({.operations = on_device ? 0 : 0.5, .bytes = 12},
                                                {}, processor.threads()) +
                     factors_ * processor.launch(processor.threads()) + processor.hand_over(table),
          .memory = table,
          .device_memory = on_device ? table : 0,
          .preparation = on_device ? compiling_seconds : 0};
}

}  // namespace skerry::autotune
