#include "graph/pagerank/rank_settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "skerry/detail/require.hpp"
#include "skerry/detail/schedule/settings.hpp"

namespace skerry {

using detail::require;

void PageRankOptions::require_valid() const {
  require(damping >= 0 && damping < 1,
          fmt::format("the damping must be at least 0 and below 1, not {}", damping));
  require(tolerance.value_or(1) > 0,
          fmt::format("the tolerance must be above 0, not {}", tolerance.value_or(1)));
  require(iterations.value_or(0) >= 0 && most_iterations.value_or(1) >= 1,
          "the iterations must not be negative, and their limit must be at least 1");
  require(!iterations || !most_iterations, "a fixed number of iterations takes no limit");
  double total = personal.empty() ? 1 : 0;
  for (const auto& [vertex, weight] : personal) {
    require(weight >= 0, fmt::format("a personal weight must be at least 0, not {}", weight));
    total += weight;
  }
  require(std::isnormal(total), fmt::format("the personal weights must not add up to {}", total));
}

namespace detail {

double tolerance_of(const PageRankOptions& options) {
  return options.tolerance.value_or(options.single_precision ? 1e-6 : 1e-9);
}

// A plain iteration shrinks the change, which starts below 2, at least by the damping.
int needed_iterations_of(const PageRankOptions& options) {
  const double needed =
      std::log(std::min(tolerance_of(options), 1.0) / 2) / std::log(options.damping);
  return static_cast<int>(std::min(needed + 5, 5e5));
}

int most_iterations_of(const PageRankOptions& options) {
  return options.most_iterations.value_or(2 * needed_iterations_of(options));
}

PageRankVariant choose_variant(const Graph& graph, const PageRankOptions& options) {
  const bool on_cpu = graph.plan().device.kind == DeviceKind::cpu;
  const bool scheduled = is_scheduled(graph.plan().tuning);
  const PageRankVariant usual = options.iterations || !on_cpu || scheduled
                                    ? PageRankVariant::power
                                    : PageRankVariant::gauss_seidel;
  const PageRankVariant variant =
      options.variant.value_or(planned_variant<PageRankVariant>(graph.plan()).value_or(usual));
  require_variant_for(variant, graph.plan().device.kind, options.iterations.has_value());
  require(!scheduled || variant == PageRankVariant::power,
          "a schedule is for the variant power, not " + to_string(variant));
  return variant;
}

std::vector<VertexValue<double>> jumps_of(const PageRankOptions& options, const IdTable& ids) {
  std::vector<VertexValue<double>> jumps;
  double total = 0;
  for (const auto& [vertex, weight] : options.personal) {
    jumps.push_back({ids.index_of(vertex), weight});
    total += weight;
  }
  for (VertexValue<double>& jump : jumps) jump.value /= total;
  return jumps;
}

}  // namespace detail
}  // namespace skerry
