#include "skerry/degrees.hpp"

#include <fmt/format.h>

#include "graph_job.hpp"

namespace skerry::app {
namespace {

void run_degrees(Job& job) {
  const Arguments& arguments = job.arguments();
  top_count(arguments);
  const Entries edges = read_pattern(job, arguments.operand(0));
  const Graph graph = job.timed("build", [&] { return Graph(edges, {.order = Order::natural}); });
  const VertexDegrees found = job.timed("run", [&] { return degrees(graph); });
  const auto& [in, out] = found;
  if (arguments.has("check")) job.timed_check([&] { return check_degrees(edges, found); });
  write_columns(
      job, graph, in.partition,
      {{"in", VertexColumn::Numbers{in.piece}}, {"out", VertexColumn::Numbers{out.piece}}});

  const Communicator& world = job.context().world();
  const Index most_in = world.max(in.empty() ? 0 : std::ranges::max(in));
  const Index most_out = world.max(out.empty() ? 0 : std::ranges::max(out));
  const double mean =
      static_cast<double>(graph.edges()) / std::max(static_cast<double>(graph.vertices()), 1.0);
  job.result().update({{"vertices", graph.vertices()},
                       {"directed", graph.is_directed()},
                       {"mean", mean},
                       {"most_in", most_in},
                       {"most_out", most_out}});
  job.say(fmt::format("{} vertices with a mean degree of {:.4g}, and at most {}{}",
                      graph.vertices(), mean,
                      graph.is_directed() ? fmt::format("{} in and {} out", most_in, most_out)
                                          : std::to_string(most_in),
                      job.if_checked()));
  std::vector<Index> both(in.begin(), in.end());
  if (graph.is_directed()) std::ranges::transform(in, out, both.begin(), std::plus());
  report_top(job, graph, VertexValues<Index>(graph.grid(), graph.ids(), in.partition, both),
             "vertex", "degree");
}

}  // namespace

Command degrees_command() {
  const std::vector<Option> own{
      file_to_write("output", OutputKind::vertex_table, "write each vertex's edges in and out"),
      {"top", "K", "list the K with the most edges"},
      {"check", "", "verify the result by an independent method"}};
  return {"degrees", {"GRAPH"}, "Count each vertex's edges", own + input_options(), run_degrees};
}

}  // namespace skerry::app
