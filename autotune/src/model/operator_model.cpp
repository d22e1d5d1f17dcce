#include "model/operator_model.hpp"

#include <algorithm>

#include "model/ledger.hpp"
#include "model/schedule_model.hpp"
#include "model/small_work.hpp"
#include "skerry/detail/require.hpp"
#include "skerry/detail/schedule/settings.hpp"
#include "skerry/detail/thin_steps.hpp"

namespace skerry::autotune {

std::vector<std::string> OperatorModel::variants(const std::optional<std::string>& asked,
                                                 DeviceKind /*device*/) const {
  detail::require(asked.value_or("").empty(), "the operators have no variants");
  return {""};
}

bool OperatorModel::runs_on(const DeviceInfo& device) const {
  if (workload_.operators.empty()) return MatrixModel::runs_on(device);
  return device.has_doubles() ||
         std::ranges::all_of(workload_.operators, [](const OperatorUse& use) {
           return std::max(use.value_bytes, use.weight_bytes) < sizeof(double);
         });
}

std::vector<OperatorModel::Effort> OperatorModel::efforts(const Plan& plan, bool on_device) const {
  std::vector<Effort> all;
  for (const OperatorUse& use : workload_.operators) all.push_back(effort_of(use, plan, on_device));
  return all;
}

OperatorModel::Effort OperatorModel::effort_of(const OperatorUse& use, const Plan& plan,
                                               bool on_device) const {
  const double calls = std::max(use.calls + use.calls_per_level * depth(), 1.0);
  const double passes = use.kind == Operator::neighbor_reduce ? calls : use.passes;
  const double edge_bytes = sizeof(LocalIndex) + use.weight_bytes;
  const bool folds = plan.grid.value().columns > 1;
  if (use.kind == Operator::vertex_map) {
    return {.vertex_passes = passes,
            .per_vertex = {.operations = 2, .bytes = 3 * use.value_bytes},
            .rounds = calls,
            .exchanges = calls / 2,
            .launches = 1};
  }
  if (use.kind == Operator::neighbor_reduce) {
    return {.edge_passes = passes,
            .edge_bytes = edge_bytes,
            .vertex_passes = passes,
            .per_vertex = {.operations = 4, .bytes = 5 * use.value_bytes},
            .rounds = calls,
            .exchanges = calls,
            .ghost_bytes = use.value_bytes * passes,
            .ghost_operations = 4 * passes,
            .launches = 3,
            .kind = use.kind};
  }
  // A device relaxes each edge twice, the second time for its parent.
  const bool relaxes = use.kind == Operator::relaxation;
  return {.edge_passes = passes * (relaxes && on_device ? 2 : 1),
          .edge_bytes = edge_bytes,
          .vertex_passes = passes,
          .per_vertex = {.operations = relaxes ? 40.0 : 20.0, .atomics = 2},
          .row_jumps = 1,
          .rounds = calls,
          .exchanges = (folds ? 2 : 1) * calls,
          .ghost_bytes = (relaxes ? 20 : sizeof(LocalIndex) + use.value_bytes) * passes,
          .ghost_operations = 40 * passes,
          .launches = relaxes ? 6.0 : 3.0,
          .has_thin_rounds = relaxes,
          .kind = use.kind};
}

Prediction OperatorModel::predict(const Plan& plan, const Hardware& hardware) const {
  const BlockShare block = share_under(plan);
  Prediction prediction = start(plan, hardware, 1);
  for (const Effort& run : efforts(plan, hardware.processor.device() != nullptr))
    add(run, plan, hardware, prediction);
  if (detail::is_scheduled(plan.tuning)) {
    prediction.preparation +=
        ScheduleModel(block, workload_.value_bytes, plan.tuning).preparation(hardware.host);
    prediction.memory += block.entries * (workload_.value_bytes + 3 * sizeof(LocalIndex));
  }
  return prediction;
}

void OperatorModel::add(const Effort& run, const Plan& plan, const Hardware& hardware,
                        Prediction& prediction) const {
  const BlockShare block = share_under(plan);
  const Processor& processor = hardware.processor;
  const bool on_device = processor.device() != nullptr;
  const bool reduces = run.kind == Operator::neighbor_reduce;
  const OperatorTerms& terms = reduces                            ? weights::reduction
                               : run.kind == Operator::relaxation ? weights::relaxation
                                                                  : weights::traversal;
  const double pace = reduces ? hardware.pace.reduction : hardware.pace.relaxation;
  const double ghosts = block.expanded + block.folded;
  const double edges = run.edge_passes * block.entries;
  const double visits = run.vertex_passes * (block.piece + ghosts);
  const WorkingSets sets{0, workload_.value_bytes * block.hot_columns,
                         run.edge_bytes * block.entries};
  // A thin round is not worth all threads.
  const double threads = std::clamp<double>(
      std::min((edges + 8 * visits) / run.rounds / 1024, run.most_threads), 1, processor.threads());
  const double streamed =
      uncached(sets.graph + run.per_vertex.bytes * block.piece, threads, processor);
  // Rows of unforeseen lengths derail the CPU, and leave a device's lanes idle.
  const double ragged =
      plan.order == Order::degree ? 0 : std::min(4 * features().degree_variation, 1.0);
  Demand per_vertex = run.per_vertex;
  per_vertex.operations = pace * (per_vertex.operations + 8 * ragged);
  per_vertex.bytes *= streamed;
  per_vertex.graph += run.row_jumps * (1 + 2 * block.scattered);

  const double per_edge = detail::is_scheduled(plan.tuning) && edges > 0
                              ? ScheduleModel(block, workload_.value_bytes, plan.tuning)
                                    .seconds(processor, run.edge_bytes - sizeof(LocalIndex))
                              : processor.seconds({.operations = pace * 0.5 * (1 - block.scattered),
                                                   .bytes = streamed * run.edge_bytes,
                                                   .vertex = block.scattered},
                                                  sets, threads);
  // A team's meetings in a round take about as long as two launches.
  const bool is_thin =
      on_device && run.has_thin_rounds && block.ranks == 1 &&
      detail::team_groups(*processor.device()) > 1 &&
      edges / run.rounds <= static_cast<double>(detail::most_thin_edges(*processor.device()));
  const double per_round = is_thin     ? 2 * processor.launch(1)
                           : on_device ? run.launches * processor.launch(1) + processor.hand_over(0)
                                       : processor.launch(threads);
  const double per_visit = run.vertex_passes * processor.seconds(per_vertex, sets, threads);
  Ledger ledger(prediction, hardware);
  ledger.compute(terms.edges, edges * per_edge);
  ledger.compute(terms.vertices, block.piece * per_visit);
  ledger.compute(terms.rounds, run.rounds * per_round);
  if (block.ranks == 1) return;

  // The ghost of a target does not know what its owner has, and so sends more.
  const double per_message =
      hardware.host.seconds({.operations = pace * run.ghost_operations}, sets, 1);
  ledger.compute(terms.source_ghosts,
                 run.busy_sources * block.expanded * (per_visit + per_message));
  ledger.compute(terms.target_ghosts, block.folded * (per_visit + 2 * per_message));
  prediction.compute +=
      run.exchanges * 2 * processor.hand_over(run.ghost_bytes * ghosts / run.exchanges);
  const auto exchange = [&](double sent, double partners) {
    const double bytes = run.ghost_bytes * sent / run.exchanges / std::max(partners, 1.0);
    return run.exchanges * (reduces ? hardware.world.all_to_all(bytes, partners)
                                    : hardware.world.gathered(bytes, partners));
  };
  ledger.talk(terms.expand, exchange(block.expanded, block.expand_partners));
  ledger.talk(terms.fold, exchange(block.folded, block.fold_partners));
  ledger.talk(terms.agree, run.exchanges * hardware.world.reduce());
  ledger.meet(terms.meetings, run.exchanges);
}

}  // namespace skerry::autotune
