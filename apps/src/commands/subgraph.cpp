#include "skerry/subgraph.hpp"

#include <fmt/format.h>

#include "graph_job.hpp"
#include "skerry/components.hpp"
#include "skerry/cores.hpp"
#include "skerry/error.hpp"
#include "skerry/strong_components.hpp"

namespace skerry::app {
namespace {

VertexValues<Index> members_of(const Job& job, const Graph& graph) {
  const Arguments& arguments = job.arguments();
  if (const auto path = arguments.text("vertices")) return read_vertices(graph, *path);
  if (arguments.has("core")) return k_core(graph, arguments.integer("core", 0, max_dimension));
  return arguments.has("strong") ? largest_group(job.context(), strong_components(graph))
                                 : largest_component(graph);
}

// The labels behind them are found again, and held to their own check.
std::optional<std::string> check_members(const Job& job, const Entries& edges, const Graph& graph,
                                         const VertexValues<Index>& members) {
  const Arguments& arguments = job.arguments();
  if (arguments.has("vertices")) return std::nullopt;
  const bool is_core = arguments.has("core");
  const bool is_strong = arguments.has("strong");
  const VertexValues<Index> labels = is_core     ? cores(graph)
                                     : is_strong ? strong_components(graph)
                                                 : components(graph);
  if (auto fault = (is_core     ? check_cores
                    : is_strong ? check_strong_components
                                : check_components)(edges, labels))
    return fault;
  const Index k = arguments.integer("core", 0, max_dimension, 0);
  const auto largest = is_core ? std::vector<VertexValue<Index>>()
                               : top(job.context(), component_sizes(job.context(), labels), 1);
  const bool agree = std::ranges::equal(members, labels, [&](Index member, Index label) {
    return (member != 0) == (is_core ? label >= k : label == largest.front().vertex);
  });
  if (job.context().world().any(!agree)) return "other vertices were kept than were asked for";
  return std::nullopt;
}

void run_subgraph(Job& job) {
  const Arguments& arguments = job.arguments();
  if (arguments.has("largest-component") + arguments.has("vertices") + arguments.has("core") != 1)
    throw Error(Fault::bad_input, "give one of --largest-component, --vertices FILE and --core K");
  if (arguments.has("strong") && !arguments.has("largest-component"))
    throw Error(Fault::bad_input, "--strong is for --largest-component");
  arguments.integer("core", 0, max_dimension, 0);
  require_only_variant(job, "subgraph", "induced");
  const autotune::PlanOptions requested = operators_wanted(
      job, arguments.has("core")
               ? Cores::operators()
               : std::vector<OperatorUse>{{.kind = Operator::advance, .calls = 4}});

  // The graph needs only where the edges lie, and the result gets their values as they came.
  Entries edges = read_weighted(job, arguments.operand(0));
  Values values = std::exchange(edges.values, {});
  const Symmetry symmetry = edges.symmetry;
  if (symmetry != Symmetry::general || arguments.has("core")) edges.symmetry = Symmetry::symmetric;
  const Graph graph = job.timed(
      "build", [&] { return Graph(edges, autotune::plan(edges, Kernel::operators, requested)); });
  edges.values = std::move(values);
  edges.symmetry = symmetry;

  const VertexValues<Index> members = job.timed("run", [&] { return members_of(job, graph); });
  const Entries kept = job.timed("run", [&] { return subgraph(edges, members); });
  if (arguments.has("check")) {
    job.timed_check([&] {
      const auto fault = check_members(job, edges, graph, members);
      return fault ? fault : check_subgraph(edges, members, kept);
    });
  }
  write_graph(job, kept);

  const Communicator& world = job.context().world();
  const std::size_t count = world.sum(kept.tuples.size());
  report_run(job, graph,
             fmt::format("{} of {} vertices, with {} of {} edges", kept.rows, edges.rows, count,
                         world.sum(edges.tuples.size())),
             "induced");
  job.result().update({{"vertices", kept.rows}, {"edges", count}});
}

}  // namespace

Command subgraph_command() {
  const std::vector<Option> own{
      {"largest-component", "", "keep the largest weak component"},
      {"strong", "", "or with this the largest strong one"},
      {"core", "K", "keep the vertices whose core number is at least K"},
      file_to_read("vertices", "FILE", "keep those that it lists, one on each line"),
      file_to_write("output", OutputKind::entries,
                    "a .mtx, .tsv or .csv, each with or without .gz, or a .skb")};
  return {"subgraph",
          {"GRAPH"},
          "Keep some vertices, with the edges between them",
          own + input_options() + plan_options("induced"),
          run_subgraph};
}

}  // namespace skerry::app
