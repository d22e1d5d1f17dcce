#include "skerry/bfs.hpp"

#include <fmt/format.h>

#include "graph_job.hpp"
#include "skerry/routes.hpp"
#include "skerry/tree_checker.hpp"

namespace skerry::app {
namespace {

void run_bfs(Job& job) {
  const Arguments& arguments = job.arguments();
  const std::string source_id = arguments.required("source");
  const autotune::PlanOptions requested = plan_options_from(job);
  job.expect(Kernel::bfs, requested);

  Entries edges = read_pattern(job, arguments.operand(0));
  const Index source = edges.ids.find(source_id);
  const std::optional<Index> target = target_from(job, edges.ids);

  const Graph graph = build_graph(job, edges, Kernel::bfs, requested);
  Bfs bfs = job.timed("build", [&] { return Bfs(graph); });

  BfsSummary summary;
  job.timed_runs([&] { summary = bfs.run(source); });

  if (arguments.has("check")) {
    job.timed_check([&] { return TreeChecker(edges, graph).check(bfs).fault; });
  }
  if (const auto path = arguments.text("output")) {
    job.timed("write", [&] {
      const SearchTree<> tree = bfs.tree();
      write_vertex_table(graph.ids(), tree.partition,
                         {{"level", VertexColumn::Numbers{tree.levels}},
                          {"parent", VertexColumn::Vertices{tree.parents}}},
                         *path);
    });
  }

  job.result().update({{"reached", summary.reached},
                       {"depth", summary.depth},
                       {"vertices", graph.vertices()},
                       {"edges_examined", summary.edges_examined},
                       {"bytes_sent", summary.sent.bytes},
                       {"messages_sent", summary.sent.messages}});
  job.say(fmt::format("reached {} of {} vertices from {}, to depth {}{}", summary.reached,
                      graph.vertices(), source_id, summary.depth, job.if_checked()));
  job.say(fmt::format("searched in {:.3g} ms, after {:.3g} s to read and {:.3g} s to build",
                      1e3 * job.seconds("run"), job.seconds("read"), job.seconds("build")));
  job.say(job.report_plan(graph.plan(), graph.device_info().name));
  if (target) report_route(job, graph.ids(), route_to(job.context(), bfs.tree(), *target));
}

}  // namespace

Command bfs_command() {
  const std::vector<Option> own{
      source_option(),
      target_option(),
      file_to_write("output", OutputKind::vertex_table, "write each vertex's level and parent"),
      repeat_option("searches"),
  };
  return {"bfs",
          {"GRAPH"},
          "Search a graph breadth-first",
          own + input_options() + plan_options(bfs_variants),
          run_bfs};
}

}  // namespace skerry::app
