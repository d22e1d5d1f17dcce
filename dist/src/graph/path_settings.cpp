#include "graph/path_settings.hpp"

#include <cmath>

#include "graph/weights.hpp"
#include "operators/engine.hpp"
#include "skerry/detail/cutoff_cost.hpp"
#include "skerry/detail/require.hpp"
#include "skerry/detail/schedule/settings.hpp"

namespace skerry::detail {

PathSettings path_settings(const Graph& graph, const SsspOptions& options) {
  const LocalGraph& local = graph.engine()->local();
  const Plan& plan = graph.plan();
  const WeightRange range = weight_range(local);
  const auto negative = require_path_weights(graph, local, range, options.single_precision);
  const auto planned = planned_variant<SsspVariant>(plan);
  // A schedule that was planned for another operation would rule out the buckets.
  const bool scheduled = is_scheduled(plan.tuning) && (planned || plan.variant.empty());
  const SsspVariant usual =
      negative || scheduled ? SsspVariant::bellman_ford : SsspVariant::delta_stepping;
  PathSettings settings{options.variant.value_or(planned.value_or(usual)), scheduled,
                        negative.has_value(),
                        may_overflow(range.heaviest * static_cast<double>(graph.vertices()),
                                     options.single_precision ? Type::f32 : Type::f64)};
  if (settings.variant == SsspVariant::bellman_ford) {
    require(!options.bucket_width, "bellman-ford has no buckets");
    return settings;
  }
  require(!scheduled, "a schedule is for the variant bellman-ford, not delta-stepping");
  require(!negative,
          negative.value_or("") + ", but a negative weight needs bellman-ford, not delta-stepping");
  const DistanceScales scales = choose_scales(local);
  settings.bucket_width = options.bucket_width.value_or(scales.bucket_width);
  if (affords_cutoff(local.has_whole_rows(), static_cast<double>(options.expected_runs)))
    settings.reach = scales.reach;
  return settings;
}

EdgeView rounded_up(const Graph& graph, bool pulled) {
  const LocalGraph& local = graph.engine()->local();
  Adjacency exact = pulled ? local.incoming(Type::f64) : local.outgoing(Type::f64);
  EdgeView edges{graph.engine(), StepType::f32};
  (pulled ? edges.own_incoming : edges.own_outgoing) = local.grid().world().together([&] {
    return std::make_shared<const Adjacency>(
        reweighed<float>(std::move(exact), local.grid().threads(), [](auto, auto, double weight) {
          const auto nearest = static_cast<float>(weight);
          return nearest < weight ? std::nextafter(nearest, highest<float>) : nearest;
        }));
  });
  return edges;
}

}  // namespace skerry::detail
