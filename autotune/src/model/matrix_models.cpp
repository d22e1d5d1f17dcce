#include "model/matrix_models.hpp"

#include <algorithm>
#include <cmath>

#include "model/build_model.hpp"
#include "model/small_work.hpp"
#include "skerry/variants.hpp"

namespace skerry::autotune {

std::vector<Order> MatrixModel::orders() const {
  const bool hides_a_mesh =
      features().is_square() && shape_.is_lattice() && shape_.locality() < 0.9;
  if (hides_a_mesh) return {Order::natural, Order::degree, Order::rcm};
  return {Order::natural, Order::degree};
}

bool MatrixModel::runs_on(const DeviceInfo& device) const {
  return workload_.value_bytes < sizeof(double) || device.has_doubles();
}

bool MatrixModel::is_addressable(const Plan& plan) const {
  const auto [rows, columns] = plan.grid.value();
  const auto fits = [ranks = rows * columns](double size, int pieces) {
    return std::exp2(std::ceil(std::log2(std::max(size / ranks, 1.0)))) * pieces < 0x1p32;
  };
  return fits(features().vertices, columns) && fits(features().width(), rows);
}

BlockShare MatrixModel::share_under(const Plan& plan) const {
  const auto [r, c] = plan.grid.value();
  const int p = r * c;
  const Order order = plan.order == Order::rcm ? Order::natural : plan.order;
  const double active = shape_.active_vertices();
  const double entries = features().entries / p;
  const double rows = shape_.stored_rows(order, p, c) / p;
  const double aspect = features().width() / features().vertices;
  const double columns = std::min(entries, aspect * shape_.stored_rows(order, p, r) / p);
  const double kept = shape_.kept_local(order, p);
  const auto partners = [&](int group) {
    return std::min<double>(group - 1, kept > 0.5 ? 2 : group);
  };
  // Each rank can order only the entries whose two ends are its own.
  const double local = plan.order == Order::rcm      ? std::max(shape_.locality(), 0.9 / p)
                       : plan.order == Order::degree ? shape_.locality() / 2 / p
                                                     : shape_.locality();
  return {.ranks = p,
          .entries = entries,
          .rows = rows,
          .columns = columns,
          .piece = features().vertices / p,
          .expanded = std::max(columns * (1 - 1.0 / r) * (1 - kept), columns - aspect * active / p),
          .folded = std::max(rows * (1 - 1.0 / c) * (1 - kept), rows - active / p),
          .expand_partners = partners(r),
          .fold_partners = partners(c),
          .scattered = 1 - local,
          .hot_columns = plan.order == Order::degree
                             ? columns * shape_.hot_share(order)
                             : std::max(columns, aspect * features().vertices / p)};
}

Prediction MatrixModel::start(const Plan& plan, const Hardware& hardware, double copies) const {
  const BlockShare block = share_under(plan);
  const double stored = block.entries * (workload_.value_bytes + sizeof(LocalIndex));
  const double vectors = 4 * workload_.value_bytes * (block.piece + block.rows + block.columns);
  const double tuples =
      block.entries * (sizeof(Tuple) + sizeof(double)) / (features().directed ? 1 : 2);
  Prediction prediction{.memory =
                            tuples + stored * (1 + copies * (block.ranks > 1 ? 2 : 1)) + vectors};

  prediction.preparation = seconds_to_build(features(), plan, hardware);
  if (hardware.processor.device() != nullptr) {
    prediction.device_memory = copies * stored + vectors;
    prediction.preparation += seconds_to_upload(stored + vectors, hardware);
  }
  return prediction;
}

std::vector<std::string> SparseProductModel::variants(const std::optional<std::string>& asked,
                                                      DeviceKind /*device*/) const {
  parse_direction(asked.value_or(""));
  return {asked.value_or("")};
}

Prediction SparseProductModel::predict(const Plan& plan, const Hardware& hardware) const {
  const BlockShare block = share_under(plan);
  const Processor& processor = hardware.processor;
  const double item = workload_.value_bytes + sizeof(LocalIndex);
  const double terms = workload_.density * block.entries;
  const double threads = std::clamp<double>(terms / 16384, 1, processor.threads());
  const WorkingSets sets{0, workload_.value_bytes * block.rows, item * block.entries};
  const double on_device = processor.device() != nullptr ? 1 : 0;

  Prediction prediction = start(plan, hardware, 2);
  prediction.preparation +=
      block.entries * hardware.host.seconds({.operations = 3, .graph = block.scattered}, sets,
                                            hardware.host.threads());
  prediction.compute =
      terms * processor.seconds(
                  {.operations = 2, .bytes = item, .vertex = on_device, .atomics = on_device}, sets,
                  threads) +
      workload_.density * block.columns * processor.seconds({.graph = 3}, sets, threads) +
      4 * processor.launch(threads) + 2 * processor.hand_over(0);

  const double gathered = workload_.density * block.piece * (plan.grid.value().rows - 1);
  const double folded = std::min(block.folded, terms * block.folded / block.rows);
  prediction.communication =
      hardware.column.census() + hardware.column.allgather(item * workload_.density * block.piece) +
      hardware.row.announce() + 3 * hardware.world.reduce() +
      hardware.row.all_to_all(item * folded / std::max(block.fold_partners, 1.0),
                              block.fold_partners);
  if (block.ranks > 1) {
    prediction.compute += (gathered + folded) * hardware.host.seconds({.operations = 6}, sets, 1) +
                          4 * processor.hand_over(item * (gathered + folded));
  }
  return prediction;
}

std::vector<std::string> TransposeModel::variants(const std::optional<std::string>& asked,
                                                  DeviceKind device) const {
  std::vector all{to_string(TransposeVariant::scan), to_string(TransposeVariant::atomic)};
  if (device != DeviceKind::cpu) all.push_back(to_string(TransposeVariant::mirror));
  if (asked) {
    const std::string chosen = to_string(parse_transpose_variant(*asked));
    std::erase_if(all, [&](const std::string& name) { return name != chosen; });
  }
  return all;
}

Prediction TransposeModel::predict(const Plan& plan, const Hardware& hardware) const {
  const BlockShare block = share_under(plan);
  const Processor& processor = hardware.processor;
  const bool on_device = processor.device() != nullptr;
  const double item = workload_.value_bytes + sizeof(LocalIndex);
  const WorkingSets sets{0, sizeof(LocalIndex) * block.columns, item * block.entries};

  // The columns that hold the most entries are this long, and long ones are dear to sort.
  const double length =
      block.entries / block.columns * (1 + std::pow(features().degree_variation, 2));
  const double passes = std::ceil(std::log2(block.columns + 1) / 8);
  const TransposeVariant variant = parse_transpose_variant(plan.variant);
  // Entries that keep to their neighbourhood are taken for a mesh's, whose pattern is symmetric.
  const bool mirrors = variant == TransposeVariant::mirror && block.ranks == 1 &&
                       features().is_square() && features().locality > 0.9 &&
                       plan.order != Order::degree;
  const bool scans = variant != TransposeVariant::atomic;
  const Demand demand = !on_device
                            ? Demand{.operations = scans ? 2 : 4 + std::log2(length + 1),
                                     .bytes = 4 * item * uncached(4 * sets.graph, 1, processor),
                                     .vertex = block.scattered,
                                     .graph = block.scattered,
                                     .atomics = scans ? 0.0 : 2.0}
                        : mirrors ? Demand{.bytes = 2 * item + 8 + 5 * std::log2(length + 1)}
                        : scans   ? Demand{.bytes = 16 + passes * (3 * item + 16)}
                                  : Demand{.bytes = 2 * item + 90 + 1.6 * std::min(length, 4096.0),
                                           .graph = 4 * block.scattered};

  // In launches. A pass lasts as long as its fullest tile, and a sort as its longest column.
  const double looking = variant == TransposeVariant::mirror ? 6 : 0;
  const double fixed = !on_device ? 8
                       : mirrors  ? 10 + looking
                       : scans ? 9 + looking + passes * (1 + 2 * std::min(block.entries / 1e5, 1.0))
                               : 10 + std::min(features().degree_variation, 4.0);
  const double team = team_for(block.entries, processor);

  Prediction prediction = start(plan, hardware, on_device ? 5 : 1);
  prediction.compute =
      block.entries * processor.seconds(demand, sets, team) + fixed * processor.launch(team);
  if (block.ranks == 1) return prediction;
  const double sent = (item + sizeof(LocalIndex)) * block.entries * block.scattered / block.ranks;
  prediction.compute += processor.hand_over(item * block.entries) +
                        block.entries * hardware.host.seconds({.operations = 12}, sets, 1);
  prediction.communication =
      hardware.world.announce() + hardware.world.all_to_all(sent, block.ranks - 1);
  return prediction;
}

}  // namespace skerry::autotune
