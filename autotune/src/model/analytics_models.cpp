#include "model/analytics_models.hpp"

#include <algorithm>
#include <cmath>

#include "model/schedule_model.hpp"
#include "skerry/detail/cutoff_cost.hpp"
#include "skerry/detail/schedule/settings.hpp"
#include "skerry/variants.hpp"

namespace skerry::autotune {

std::vector<std::string> SsspModel::variants(const std::optional<std::string>& asked,
                                             DeviceKind /*device*/) const {
  if (asked) return {to_string(parse_sssp_variant(*asked))};
  if (features().negative_weights) return {to_string(SsspVariant::bellman_ford)};
  return {to_string(SsspVariant::delta_stepping), to_string(SsspVariant::bellman_ford)};
}

// A path of light edges has a few times the hops of the shortest. Without buckets, a vertex is
// relaxed again whenever a longer one overtakes: most often on a device, whose threads all start a
// round from the same old distances. There the buckets add few rounds, or only cheap ones.
std::vector<OperatorModel::Effort> SsspModel::efforts(const Plan& plan, bool on_device) const {
  const bool has_buckets = parse_sssp_variant(plan.variant) == SsspVariant::delta_stepping;
  const bool sweeps = detail::is_scheduled(plan.tuning);
  const double rounds = depth() * (shape_.is_lattice() || sweeps ? 3
                                   : on_device                   ? 12
                                   : has_buckets                 ? 30
                                                                 : 3);
  const double passes = has_buckets ? 1.2 : sweeps ? rounds : (on_device ? 12 : 4) + depth() / 20;
  // Only long rows are spared enough work by a cutoff to miss it.
  const bool wants_cutoff = has_buckets && features().entries >= 25 * features().vertices;
  const bool has_whole_rows = plan.grid.value().columns == 1;
  Effort effort = effort_of({.kind = Operator::relaxation,
                             .calls = rounds,
                             .passes = passes,
                             .weight_bytes = workload_.value_bytes},
                            plan, on_device);
  if (wants_cutoff && !detail::affords_cutoff(has_whole_rows, workload_.runs)) {
    effort.edge_passes *= 2;
  } else if (wants_cutoff && has_whole_rows && !on_device) {
    // Most ghosts hear nothing until the cutoff, and only a whole row can tell after it that they
    // need not.
    effort.busy_sources = 0.3;
  }
  return {effort};
}

std::vector<std::string> PageRankModel::variants(const std::optional<std::string>& asked,
                                                 DeviceKind device) const {
  const bool may_be_in_place = device == DeviceKind::cpu && !workload_.iterations;
  std::vector<std::string> names{to_string(PageRankVariant::power)};
  if (may_be_in_place) names.push_back(to_string(PageRankVariant::gauss_seidel));
  if (asked)
    std::erase_if(names, [&](const std::string& name) {
      return name != to_string(parse_pagerank_variant(*asked));
    });
  return names;
}

bool PageRankModel::may_gain_by_schedule(const Plan& plan) const {
  return ScheduleModel(share_under(plan), workload_.value_bytes, plan.tuning).may_gain();
}

// The change shrinks faster the more a graph mixes. It shrinks by just the damping in a mesh, among
// cliques, and in the small components that come with undirected hubs.
std::vector<OperatorModel::Effort> PageRankModel::efforts(const Plan& plan, bool on_device) const {
  const double degree = features().entries / std::max(features().vertices, 1.0);
  const bool is_slow =
      features().growth < 5 || (!features().directed && features().degree_variation > 1);
  const double rate = is_slow ? 0.85 : std::min(0.85, 2 / std::sqrt(degree + 1));
  const bool over_relaxes = is_slow && !features().directed && plan.grid == GridShape{};
  // In place, a crawl's own order carries a rank along many links in one sweep.
  const bool follows_links =
      plan.order == Order::natural && features().locality > 0.75 && features().degree_variation > 1;
  // Otherwise only the rank's own share of the values is new in time.
  const double ranks = plan.grid.value().rows * plan.grid.value().columns;
  const double saving = over_relaxes ? 0.35 : follows_links ? 0.5 : 0.95 - 0.25 / ranks;
  const bool in_place = parse_pagerank_variant(plan.variant) == PageRankVariant::gauss_seidel;
  const double iterations = std::max<double>(workload_.iterations.value_or(static_cast<int>(
                                                 -15 / std::log(rate) * (in_place ? saving : 1))),
                                             1);
  return {effort_of({.kind = Operator::neighbor_reduce,
                     .calls = iterations,
                     .value_bytes = workload_.value_bytes,
                     .weight_bytes = features().weighted ? workload_.value_bytes : 0},
                    plan, on_device)};
}

std::vector<std::string> ComponentsModel::variants(const std::optional<std::string>& asked,
                                                   DeviceKind /*device*/) const {
  if (asked) return {to_string(parse_components_variant(*asked))};
  return {to_string(ComponentsVariant::union_find),
          to_string(ComponentsVariant::label_propagation)};
}

// Labels travel as distances, which single precision holds only up to 2^24.
bool ComponentsModel::variant_runs_on(const std::string& variant, const DeviceInfo& device) const {
  return device.has_doubles() || features().vertices <= 1 << 24 ||
         parse_components_variant(variant) == ComponentsVariant::union_find;
}

std::vector<OperatorModel::Effort> ComponentsModel::efforts(const Plan& plan,
                                                            bool on_device) const {
  const double degree = features().entries / std::max(features().vertices, 1.0);
  if (parse_components_variant(plan.variant) == ComponentsVariant::union_find) {
    return {{.edge_passes = std::min(4 / (degree + 1), 2.0),
             .edge_bytes = 4 * sizeof(LocalIndex),
             .vertex_passes = 1,
             .per_vertex = {.operations = on_device ? 14 : 2.5, .bytes = 60},
             .row_jumps = 0,
             .rounds = on_device && plan.grid == GridShape{} ? 1.1 : 5,
             .exchanges = 15,
             .ghost_bytes = 4,
             // A ghost of a target has a row to sample, and is more often left in a small set.
             .ghost_operations = plan.grid.value().columns > 1 ? 16.0 : 4.0,
             .most_threads = share_under(plan).piece / 16384}};
  }
  // The depth is a guess, and a wrong one costs this variant far more than it can gain.
  return {effort_of(
      {.kind = Operator::relaxation, .calls = 32, .calls_per_level = 1, .passes = 2 + depth() / 2},
      plan, on_device)};
}

std::vector<std::string> GreedyModel::variants(const std::optional<std::string>& asked,
                                               DeviceKind /*device*/) const {
  return only_variant(colors_ ? "jones-plassmann" : "luby", asked);
}

// Hubs are nearly all neighbours of each other, and take their colours one after the other.
// Threads that colour wait for each other's turns, so that 16 were no faster than 4.
std::vector<OperatorModel::Effort> GreedyModel::efforts(const Plan& plan, bool on_device) const {
  const double degree = features().entries / std::max(features().vertices, 1.0);
  const double chain = 20 + (colors_ ? 3 * degree * (1 + features().degree_variation) : degree);
  if (plan.grid.value().columns > 1) {
    return {effort_of({.kind = Operator::advance, .calls = 2 * chain, .passes = colors_ ? 4 : 2.5},
                      plan, on_device)};
  }
  const bool is_alone = plan.grid.value().rows == 1;
  const double rounds_alone = colors_ && on_device ? 1 + std::sqrt(chain - 20) / 5 : 4;
  return {{.edge_passes = (colors_ ? 1 : std::min(8 / (degree + 1), 1.0)) * (is_alone ? 1 : 1.3),
           .edge_bytes = sizeof(LocalIndex),
           .vertex_passes = 1,
           .per_vertex = {.operations = colors_ ? 30.0 : 20.0, .vertex = 3},
           .row_jumps = colors_ ? 1 : 0.3,
           .rounds = is_alone ? rounds_alone : chain,
           .exchanges = chain,
           .ghost_bytes = 8,
           .ghost_operations = 20,
           .most_threads = colors_ ? 2 : Effort{}.most_threads}};
}

}  // namespace skerry::autotune
