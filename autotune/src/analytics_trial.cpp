#include "analytics_trial.hpp"

#include "skerry/all_pairs.hpp"
#include "skerry/bfs.hpp"
#include "skerry/components.hpp"
#include "skerry/detail/require.hpp"
#include "skerry/greedy.hpp"
#include "skerry/pagerank.hpp"
#include "skerry/sssp.hpp"
#include "time_runs.hpp"

namespace skerry::autotune {

Measurement AnalyticsTrial::of(const Graph& graph, const Plan& plan) const {
  const auto measure = [&](const std::function<void()>& run, const auto& check) {
    run();
    if (const auto fault = check()) throw Error(Fault::check_failed, *fault);
    return time_runs(*graph.matrix().data(), runs_, run);
  };
  if (kernel_ == Kernel::sssp) {
    const std::vector<Index> sources = draw_sources(edges_, static_cast<std::size_t>(runs_));
    detail::require(!sources.empty(), "the graph has no edge to search along");
    Sssp search(graph,
                {.variant = parse_sssp_variant(plan.variant),
                 .expected_runs = static_cast<std::int64_t>(std::min(workload_.runs, 0x1p62))});
    std::size_t done = 0;
    return measure([&] { search.run(sources[done++ % sources.size()]); },
                   [&] { return check_sssp(edges_, search.tree()).fault; });
  }
  if (kernel_ == Kernel::apsp) {
    AllPairs pairs(graph, {.variant = parse_apsp_variant(plan.variant)});
    const auto run = [&] {
      pairs.run();
      pairs.rows();
    };
    return measure(run, [&] { return check_distances(edges_, pairs.rows()); });
  }
  if (kernel_ == Kernel::pagerank) {
    const PageRankOptions options{.iterations = workload_.iterations,
                                  .variant = parse_pagerank_variant(plan.variant)};
    PageRank ranking(graph, options);
    return measure([&] { ranking.run(); },
                   [&] { return check_pagerank(edges_, ranking.ranks(), options); });
  }
  if (kernel_ == Kernel::components) {
    Components search(graph, parse_components_variant(plan.variant));
    return measure([&] { search.run(); },
                   [&] { return check_components(edges_, search.labels()); });
  }
  const bool colors = kernel_ == Kernel::color;
  Greedy greedy(graph, colors ? GreedyGoal::coloring : GreedyGoal::independent_set);
  return measure([&] { greedy.run(); },
                 [&] { return (colors ? check_coloring : check_mis)(edges_, greedy.choices()); });
}

}  // namespace skerry::autotune
