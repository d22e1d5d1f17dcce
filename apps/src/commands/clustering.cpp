#include "skerry/clustering.hpp"

#include <fmt/format.h>

#include <numeric>

#include "graph_job.hpp"

namespace skerry::app {
namespace {

void run_clustering(Job& job) {
  const Arguments& arguments = job.arguments();
  require_only_variant(job, "clustering", "forward");
  auto requested = operators_wanted(job, Clustering::operators());
  prefer_whole_rows(job, requested);

  Entries edges = read_pattern(job, arguments.operand(0));
  const Graph graph = build_graph(job, edges, Kernel::operators, requested);
  Clustering count = job.timed("prepare", [&] { return Clustering(graph); });
  job.timed_runs([&] { count.run(); });

  const LocalClustering found = count.result();
  const auto& [coefficients, corners] = found;
  if (arguments.has("check")) job.timed_check([&] { return check_clustering(edges, found); });
  write_columns(job, graph, corners.partition,
                {{"coefficient", VertexColumn::Reals{coefficients.piece}},
                 {"triangles", VertexColumn::Numbers{corners.piece}}});

  const Communicator& world = job.context().world();
  const double average = world.sum(std::reduce(coefficients.begin(), coefficients.end())) /
                         std::max(static_cast<double>(graph.vertices()), 1.0);
  const Index triangles = world.sum(std::reduce(corners.begin(), corners.end())) / 3;
  job.result().update({{"average", average}, {"triangles", triangles}});
  report_run(job, graph,
             fmt::format("an average coefficient of {:.4g}, with {} triangles among {} vertices",
                         average, triangles, graph.vertices()),
             "forward");
  report_top(job, graph, corners, "vertex", "triangles");
}

}  // namespace

Command clustering_command() {
  return {"clustering",
          {"GRAPH"},
          "Find each vertex's clustering coefficient and triangles",
          analytics_options({{"top", "K", "list the K with the most triangles"}},
                            "coefficient and triangles", "forward"),
          run_clustering};
}

}  // namespace skerry::app
