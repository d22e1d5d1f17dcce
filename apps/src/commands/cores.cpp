#include "skerry/cores.hpp"

#include <fmt/format.h>

#include "graph_job.hpp"

namespace skerry::app {
namespace {

void run_cores(Job& job) {
  const Arguments& arguments = job.arguments();
  require_only_variant(job, "cores", "peeling");
  const autotune::PlanOptions requested = operators_wanted(job, Cores::operators());

  Entries edges = read_undirected(job, arguments.operand(0));
  const Graph graph = build_graph(job, edges, Kernel::operators, requested);
  Cores peeling = job.timed("prepare", [&] { return Cores(graph); });
  Index rounds = 0;
  job.timed_runs([&] { rounds = peeling.run(); });

  const VertexValues<Index> numbers = peeling.numbers();
  if (arguments.has("check")) job.timed_check([&] { return check_cores(edges, numbers); });
  write_columns(job, graph, numbers.partition, {{"core", VertexColumn::Numbers{numbers.piece}}});

  const Communicator& world = job.context().world();
  const Index degeneracy = world.max(numbers.empty() ? 0 : std::ranges::max(numbers));
  const Index innermost = world.sum(std::ranges::count(numbers, degeneracy));
  job.result().update({{"degeneracy", degeneracy}, {"innermost", innermost}, {"rounds", rounds}});
  report_run(job, graph,
             fmt::format("the innermost core is the {}-core, with {} of {} vertices", degeneracy,
                         innermost, graph.vertices()),
             "peeling");
  report_top(job, graph, numbers, "vertex", "core");
}

}  // namespace

Command cores_command() {
  return {"cores",
          {"GRAPH"},
          "Find each vertex's core number",
          analytics_options({{"top", "K", "list the K highest"}}, "core number", "peeling"),
          run_cores};
}

}  // namespace skerry::app
