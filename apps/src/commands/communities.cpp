#include "skerry/communities.hpp"

#include <fmt/format.h>

#include "graph_job.hpp"
#include "skerry/components.hpp"
#include "skerry/text.hpp"

namespace skerry::app {
namespace {

void run_communities(Job& job) {
  const Arguments& arguments = job.arguments();
  CommunityOptions options{
      .variant = parse_community_variant(arguments.choice("variant").value_or("")),
      .seed = seed_from(arguments)};
  if (const auto text = arguments.text("resolution"))
    options.resolution = parse_real("--resolution", *text);
  if (arguments.has("iterations"))
    options.iterations = arguments.integer("iterations", 0, 1'000'000);
  options.require_valid();
  auto requested = operators_wanted(job, Communities::operators(!arguments.has("unweighted")));
  prefer_whole_rows(job, requested);

  Entries edges = read_weighted(job, arguments.operand(0));
  const bool has_weights = !std::holds_alternative<std::monostate>(edges.values);
  // Only label propagation tells an edge from its opposite.
  if (edges.symmetry == Symmetry::general && options.variant != CommunityVariant::label_propagation)
    edges.symmetry = Symmetry::symmetric;
  requested.workload.operators = Communities::operators(has_weights);
  const Graph graph = build_graph(job, edges, Kernel::operators, requested);
  Communities search = job.timed("prepare", [&] { return Communities(graph, options); });
  CommunitySummary summary;
  job.timed_runs([&] { summary = search.run(); });

  const VertexValues<Index> labels = search.labels();
  if (arguments.has("check"))
    job.timed_check([&] { return check_communities(edges, labels, summary.modularity, options); });
  write_columns(job, graph, labels.partition,
                {{"community", VertexColumn::Vertices{labels.piece}}});

  const VertexValues<Index> sizes = component_sizes(job.context(), labels);
  const Index largest = job.context().world().max(sizes.empty() ? 0 : std::ranges::max(sizes));
  job.result().update({{"communities", summary.communities},
                       {"modularity", summary.modularity},
                       {"largest", largest},
                       {"levels", summary.levels}});
  report_run(
      job, graph,
      fmt::format("{} communit{} with a modularity of {:.4f}, the largest with {} of {} vertices",
                  summary.communities, summary.communities == 1 ? "y" : "ies", summary.modularity,
                  largest, graph.vertices()),
      to_string(options.variant));
  report_top(job, graph, sizes, "community", "size");
}

}  // namespace

Command communities_command() {
  const std::vector<Option> own{
      {"resolution", "R", "a higher one gives smaller communities; 1 by default"},
      {"iterations", "N",
       "start N times, each from the last answer (1), or take N rounds of label propagation (10)"},
      seed_option("draws the vertices' turns"),
      {"top", "K", "list the K largest"}};
  return {"communities",
          {"GRAPH"},
          "Find a graph's communities",
          analytics_options(own, "community, as the least id in it",
                            "leiden, louvain, label-propagation"),
          run_communities};
}

}  // namespace skerry::app
