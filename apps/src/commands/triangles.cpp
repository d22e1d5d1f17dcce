#include "skerry/triangles.hpp"

#include <fmt/format.h>

#include "graph_job.hpp"

namespace skerry::app {
namespace {

void run_triangles(Job& job) {
  const Arguments& arguments = job.arguments();
  const autotune::PlanOptions requested = plan_options_from(job);
  require_order_for_triangles(requested);
  job.expect(Kernel::triangles, requested);
  Entries edges = read_graph(job, arguments.operand(0), Kernel::triangles);
  const Graph graph = build_graph(job, edges, Kernel::triangles, requested);
  edges.tuples = {};

  Index triangles = 0;
  job.timed_runs([&] { triangles = count_triangles(graph); });
  if (arguments.has("check")) job.timed_check([&] { return check_triangles(graph, triangles); });

  job.result()["triangles"] = triangles;
  report_run(job, graph,
             fmt::format("{} triangles among {} vertices", triangles, graph.vertices()));
}

}  // namespace

Command triangles_command() {
  const std::vector<Option> own{repeat_option("counts")};
  return {"triangles",
          {"GRAPH"},
          "Count a graph's triangles",
          own + input_options() + plan_options("masked"),
          run_triangles};
}

}  // namespace skerry::app
