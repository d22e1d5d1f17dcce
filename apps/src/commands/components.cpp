#include "skerry/components.hpp"

#include <fmt/format.h>

#include "graph_job.hpp"

namespace skerry::app {
namespace {

void run_components(Job& job) {
  const Arguments& arguments = job.arguments();
  top_count(arguments);
  const autotune::PlanOptions requested = plan_options_from(job);
  job.expect(Kernel::components, requested);

  const double runs = requested.workload.runs;
  Entries edges = read_pattern(job, arguments.operand(0));
  if (Components::repays_mirroring(runs) ||
      requested.variant.value_or("union-find") != "union-find")
    edges.symmetry = Symmetry::symmetric;
  const Graph graph = build_graph(job, edges, Kernel::components, requested);
  Components search = job.timed("prepare", [&] { return Components(graph, {}, runs); });
  int rounds = 0;
  job.timed_runs([&] { rounds = search.run(); });

  const VertexValues<Index> labels = search.labels();
  if (arguments.has("check")) job.timed_check([&] { return check_components(edges, labels); });
  write_columns(job, graph, labels.partition,
                {{"component", VertexColumn::Vertices{labels.piece}}});

  const VertexValues<Index> sizes = component_sizes(job.context(), labels);
  const Communicator& world = job.context().world();
  const Index count = world.sum(std::ranges::count_if(sizes.piece, std::identity()));
  const Index largest = world.max(sizes.piece.empty() ? 0 : std::ranges::max(sizes.piece));
  job.result().update({{"components", count}, {"largest", largest}, {"rounds", rounds}});
  report_run(job, graph,
             fmt::format("{} component{}, the largest with {} of {} vertices", count,
                         count == 1 ? "" : "s", largest, graph.vertices()));
  report_top(job, graph, sizes, "component", "size");
}

}  // namespace

Command components_command() {
  return {"components",
          {"GRAPH"},
          "Find a graph's weakly connected components",
          analytics_options({{"top", "K", "list the K largest"}},
                            "component, as the least id in it", "union-find, label-propagation"),
          run_components};
}

}  // namespace skerry::app
