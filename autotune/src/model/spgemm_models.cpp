#include "model/spgemm_models.hpp"

#include <algorithm>
#include <cmath>

#include "model/build_model.hpp"
#include "model/ledger.hpp"
#include "skerry/detail/stage_sizes.hpp"
#include "skerry/variants.hpp"

namespace skerry::autotune {
namespace {

// What a rank receives: the blocks of A from the other `columns` of its grid row, and the rows of B
// that all of those name. Rows that it has itself travel as far as memory.
struct Stages {
  Stages(const BlockShare& block, int columns, double row_length, double allowance)
      : columns(columns),
        of_a(block.entries * (columns - 1)),
        of_b(block.columns * row_length),
        count(block.ranks == 1 ? 1
                               : columns * std::ceil(of_b / columns /
                                                     std::max(2 * block.entries + 1, allowance))) {}

  void talk(Ledger& ledger, const BlockShare& block, const Hardware& hardware, double item) const {
    const double partners = std::max(block.expand_partners, 1.0);
    const double remote = of_b * block.expanded / (block.columns + 1);
    ledger.talk(weights::product::transfers,
                (columns - 1) * hardware.row.shift(item * block.entries) +
                    count * hardware.column.all_to_all(item * remote / partners / count, partners));
    ledger.talk(weights::product::stages,
                count * (hardware.column.announce() + 3 * hardware.column.all_to_all(0, partners) +
                         3 * hardware.row.shift(0) + 5 * hardware.world.reduce()));
    ledger.meet(weights::product::meetings, count);
  }

  int columns;
  double of_a;
  double of_b;
  double count;
};

}  // namespace

std::vector<std::string> SpgemmModel::variants(const std::optional<std::string>& asked,
                                               DeviceKind /*device*/) const {
  if (asked) return {to_string(parse_spgemm_variant(*asked))};
  // Layers make all that a mask would have spared.
  if (workload_.masked)
    return {to_string(SpgemmVariant::two_pass), to_string(SpgemmVariant::progressive)};
  return {to_string(SpgemmVariant::two_pass), to_string(SpgemmVariant::progressive),
          to_string(SpgemmVariant::layered)};
}

// A layer's rows are as wide as those of a grid of one column.
bool SpgemmModel::is_addressable(const Plan& plan) const {
  const auto [rows, columns] = plan.grid.value();
  return MatrixModel::is_addressable(plan) &&
         (parse_spgemm_variant(plan.variant) != SpgemmVariant::layered ||
          MatrixModel::is_addressable({.grid = GridShape{rows * columns, 1}}));
}

bool SpgemmModel::repeats_another(const Plan& plan) const {
  return parse_spgemm_variant(plan.variant) == SpgemmVariant::layered &&
         plan.grid.value().columns == 1;
}

// In a square, an entry is the likelier to name a row the longer that row is.
SpgemmModel::Size SpgemmModel::size_of(const BlockShare& block, int layers) const {
  const double rows = std::max(features().vertices, 1.0);
  const double mean = workload_.factor_row_length.value_or(features().entries / rows);
  const double hubs =
      workload_.factor_row_length ? 1 : 1 + std::pow(features().degree_variation, 2);
  const double terms = block.entries * mean * hubs;
  const double cells = shape_.is_lattice() ? block.entries * std::max(1.2 * features().growth, 1.0)
                                           : rows * rows / block.ranks / std::sqrt(hubs);
  const double spread = cells * std::lerp(1.0, layers, block.scattered);
  return {mean, hubs, terms, -spread * std::expm1(-terms / std::max(spread, 1.0))};
}

Prediction SpgemmModel::predict(const Plan& plan, const Hardware& hardware) const {
  const BlockShare block = share_under(plan);
  const Processor& processor = hardware.processor;
  const bool on_device = processor.device() != nullptr;
  const SpgemmVariant variant = parse_spgemm_variant(plan.variant);
  const int layers = variant == SpgemmVariant::layered ? plan.grid.value().columns : 1;
  const double item = workload_.value_bytes + sizeof(LocalIndex);
  const auto [mean, hubs, terms, entries] = size_of(block, layers);

  const WorkingSets sets{0, workload_.value_bytes * block.columns, item * block.entries};
  const bool counts =
      variant == SpgemmVariant::layered ? on_device : variant == SpgemmVariant::two_pass;
  const auto time = [&](Demand demand) {
    demand.operations *= hardware.pace.product;
    return processor.seconds(demand, sets, processor.threads());
  };
  const auto time_on_host = [&](const Demand& demand) {
    return hardware.host.seconds(demand, sets, 1);
  };
  Prediction prediction = start(plan, hardware, 1);
  Ledger ledger(prediction, hardware);
  prediction.memory += (layers > 1 ? 4 : 1.1) * item * entries;
  if (on_device) {
    const double searches = counts ? 2 : 1 + std::min(hubs - 1, 1.0);
    // Each kind of row that occurs has kernels of its own.
    const double launches =
        (counts ? 30 : 75) + 40 * std::min(3 * features().degree_variation, 1.0);
    prediction.compute = terms * time({.bytes = 20 + 10 * searches}) +
                         entries * time({.bytes = 4 * item + (counts ? 0 : 60)}) +
                         launches * processor.launch(1);
    prediction.preparation += processor.hand_over(item * entries);
  } else {
    const double search = terms * time({.operations = shape_.is_lattice() ? 0.1 : 0.4}) +
                          (entries + 2 * block.entries) * time({.operations = 1});
    // The result's memory is new, and up to a huge page it comes by small ones, a fault for each.
    const double small_pages = std::min(item * entries, 0x1p21) / 4096;
    ledger.compute(weights::product::pages, time_on_host({.operations = 900 * small_pages}));
    ledger.compute(weights::product::terms, terms * time({.operations = 0.7}) + search);
    ledger.compute(weights::product::counting, counts ? search : 0);
    ledger.compute(weights::product::entries,
                   entries * time({.bytes = 3 * item, .vertex = block.scattered / hubs}));
    ledger.compute(weights::product::rows, block.entries * time({.graph = 3 * block.scattered}));
  }
  if (block.ranks == 1) return prediction;

  // A few long rows fall unevenly on many ranks.
  ledger.compute(weights::product::imbalance,
                 prediction.compute * std::sqrt((hubs - 1) * block.ranks / features().vertices));
  // Each stage rewrites the strips of the result that it touches.
  const Stages stages(
      block, plan.grid.value().columns / layers, mean,
      std::max(entries / detail::stages_in_a_result, double{detail::entries_in_a_small_stage}));
  const double merged = entries * (stages.count - 1) * std::max(block.scattered, 0.1);
  ledger.compute(weights::product::merging, merged * time({.operations = 6, .bytes = 6 * item}));
  ledger.compute(weights::product::packing, (block.entries + stages.of_a + stages.of_b) *
                                                time_on_host({.operations = 3, .bytes = 4 * item}));
  prediction.compute +=
      processor.hand_over(item * (stages.of_a + stages.of_b + entries + 3 * merged));
  stages.talk(ledger, block, hardware, item);
  if (layers == 1) return prediction;

  const double adding = time_on_host({.operations = 12, .bytes = 10 * item});
  prediction.preparation += block.entries * adding;
  ledger.compute(weights::product::layers,
                 entries * adding + processor.hand_over(2 * item * entries));
  ledger.talk(weights::product::transfers,
              hardware.row.all_to_all(item * entries / layers, layers - 1));
  ledger.talk(weights::product::stages, 4 * hardware.row.announce() + 6 * hardware.world.reduce());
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
  const Stages stages(block, plan.grid.value().columns, length, 0);
  const double fetched = block.ranks > 1 ? stages.of_a + stages.of_b : 0;
  const bool on_device = processor.device() != nullptr;

  Prediction prediction = start(plan, hardware, 2);
  prediction.compute =
      terms * processor.seconds(on_device ? Demand{.bytes = 30} : Demand{.bitmap = 0.7}, sets,
                                processor.threads()) +
      block.entries * processor.seconds({.graph = 1.5}, sets, processor.threads()) +
      fetched * hardware.host.seconds({.operations = 2}, sets, 1) +
      processor.hand_over(sizeof(LocalIndex) * (1.5 * block.entries + fetched));
  Ledger ledger(prediction, hardware);
  if (block.ranks > 1) stages.talk(ledger, block, hardware, sizeof(LocalIndex));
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
