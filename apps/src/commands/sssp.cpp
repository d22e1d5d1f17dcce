#include "skerry/sssp.hpp"

#include <fmt/format.h>

#include <cmath>

#include "graph_job.hpp"
#include "skerry/routes.hpp"
#include "skerry/text.hpp"
#include "skerry/tree_checker.hpp"

namespace skerry::app {
namespace {

void run_sssp(Job& job) {
  const Arguments& arguments = job.arguments();
  const std::string source_id = arguments.required("source");
  autotune::PlanOptions requested = plan_options_from(job, Kernel::sssp);
  SsspOptions options{.single_precision = wants_single(arguments),
                      .expected_runs = static_cast<std::int64_t>(requested.workload.runs)};
  requested.workload.value_bytes = options.single_precision ? sizeof(float) : sizeof(double);
  if (const auto width = arguments.choice("delta")) {
    options.bucket_width = parse_real("--delta", *width);
    requested.variant = requested.variant.value_or(to_string(SsspVariant::delta_stepping));
  }
  job.expect(Kernel::sssp, requested);

  Entries edges = read_graph(job, arguments.operand(0), Kernel::sssp);
  const Index source = edges.ids.find(source_id);
  const std::optional<Index> target = target_from(job, edges.ids);
  const Graph graph = build_graph(job, edges, Kernel::sssp, requested);
  Sssp search = job.timed("prepare", [&] { return Sssp(graph, options); });
  int rounds = 0;
  job.timed_runs([&] { rounds = search.run(source); });

  const SearchTree<> tree = search.tree();
  if (arguments.has("check"))
    job.timed_check([&] { return TreeChecker(edges, graph).check_distances(tree).fault; });
  write_columns(job, graph, tree.partition,
                {{"distance", VertexColumn::Reals{tree.distances}},
                 {"parent", VertexColumn::Vertices{tree.parents}}});

  Index reached = 0;
  double farthest = 0;
  for (const double distance : tree.distances) {
    if (std::isinf(distance)) continue;
    ++reached;
    farthest = std::max(farthest, distance);
  }
  reached = job.context().world().sum(reached);
  farthest = job.context().world().max(farthest);
  job.result().update({{"reached", reached}, {"farthest", farthest}, {"rounds", rounds}});
  if (const auto width = search.bucket_width()) job.result()["delta"] = *width;
  report_run(job, graph,
             fmt::format("reached {} of {} vertices from {}, the farthest at {}", reached,
                         graph.vertices(), source_id, farthest));
  if (!target) return;
  const double distance = distance_to(job.context(), tree, *target);
  job.result()["distance"] = distance;
  report_route(job, graph.ids(), route_to(job.context(), tree, *target));
  if (std::isfinite(distance)) job.say(fmt::format("its length is {}", distance));
}

}  // namespace

Command sssp_command() {
  const std::vector<Option> own{source_option(),
                                target_option(),
                                {"delta", "W", "the width of delta-stepping's buckets, or auto"}};
  return {
      "sssp",
      {"GRAPH"},
      "Find the shortest paths from a vertex",
      with_schedules(analytics_options(own, "distance and parent", "delta-stepping, bellman-ford")),
      run_sssp};
}

}  // namespace skerry::app
