#include "skerry/betweenness.hpp"

#include <fmt/format.h>

#include "graph_job.hpp"
#include "skerry/text.hpp"

namespace skerry::app {
namespace {

// By the speeds in docs/performance.md, of which a GPU has about ten times.
void warn_of_hours(const Job& job, const Graph& graph, const Betweenness& centrality,
                   bool has_weights) {
  const double steps = static_cast<double>(graph.edges() + 8 * graph.vertices()) *
                       static_cast<double>(centrality.sources().size());
  const double cores = job.context().world().size() *
                       (graph.device_info().gpu ? 100.0 : graph.plan().threads.value());
  const double slowness =
      (has_weights ? 5 : 1) * (centrality.variant() == BetweennessVariant::lanes ? 4 : 1);
  const double hours = 1.5e-9 * slowness * steps / cores / 3600;
  if (hours < 0.5) return;
  job.context().warn(fmt::format(
      "{} sources will take about {:.2g} hours; --sample {} would give an estimate in about {}",
      centrality.sources().size(), hours, 256,
      format_seconds(3600 * hours * 256 / static_cast<double>(centrality.sources().size()))));
}

void run_betweenness(Job& job) {
  const Arguments& arguments = job.arguments();
  BetweennessOptions options{.seed = seed_from(arguments),
                             .normalized = arguments.has("normalized")};
  if (arguments.has("sample")) options.sample = arguments.integer("sample", 1, max_dimension);
  if (const auto name = arguments.choice("variant"))
    options.variant = parse_betweenness_variant(*name);
  auto requested = operators_wanted(job, Betweenness::operators(1, false),
                                    options.variant == BetweennessVariant::by_source);

  Entries edges = read_graph(job, arguments.operand(0), Kernel::sssp);
  const bool has_weights = !std::holds_alternative<std::monostate>(edges.values);
  requested.workload.operators = Betweenness::operators(
      static_cast<double>(std::min(options.sample.value_or(edges.rows), edges.rows)), has_weights);
  const Graph graph = build_graph(job, edges, Kernel::operators, requested);
  Betweenness centrality = job.timed("prepare", [&] { return Betweenness(graph, options); });
  warn_of_hours(job, graph, centrality, has_weights);
  job.timed_runs([&] { centrality.run(); });

  const VertexValues<double> values = centrality.values();
  if (arguments.has("check")) {
    job.timed_check(
        [&] { return check_betweenness(edges, values, centrality.sources(), options.normalized); });
  }
  write_columns(job, graph, values.partition, {{"betweenness", VertexColumn::Reals{values.piece}}});

  const Index sources = centrality.is_exact() ? graph.vertices() : std::ssize(centrality.sources());
  job.result().update({{"sources", sources}, {"sampled", !centrality.is_exact()}});
  report_run(job, graph,
             centrality.is_exact() ? fmt::format("exact, from all {} vertices", sources)
                                   : fmt::format("estimated from a sample of {} of {} vertices",
                                                 sources, graph.vertices()),
             to_string(centrality.variant()));
  report_top(job, graph, values, "vertex", "betweenness");
}

}  // namespace

Command betweenness_command() {
  const std::vector<Option> own{
      {"sample", "K", "estimate it from K sources; all by default"},
      seed_option("draws the sample"),
      {"normalized", "", "divide by the number of pairs of other vertices"},
      {"top", "K", "list the K highest"}};
  return {"betweenness",
          {"GRAPH"},
          "Find each vertex's share of the shortest paths",
          analytics_options(own, "betweenness", "by-source, lanes"),
          run_betweenness};
}

}  // namespace skerry::app
