#include "skerry/components.hpp"

#include <fmt/format.h>

#include "graph_job.hpp"
#include "skerry/error.hpp"
#include "skerry/strong_components.hpp"

namespace skerry::app {
namespace {

void report_components(Job& job, const Graph& graph, const VertexValues<Index>& labels, int rounds,
                       const std::string& variant) {
  write_columns(job, graph, labels.partition,
                {{"component", VertexColumn::Vertices{labels.piece}}});

  const VertexValues<Index> sizes = component_sizes(job.context(), labels);
  const Communicator& world = job.context().world();
  const Index count = world.sum(std::ranges::count_if(sizes.piece, std::identity()));
  const Index largest = world.max(sizes.piece.empty() ? 0 : std::ranges::max(sizes.piece));
  job.result().update({{"components", count}, {"largest", largest}, {"rounds", rounds}});
  report_run(job, graph,
             fmt::format("{} {}component{}, the largest with {} of {} vertices", count,
                         job.arguments().has("strong") ? "strong " : "", count == 1 ? "" : "s",
                         largest, graph.vertices()),
             variant);
  report_top(job, graph, sizes, "component", "size");
}

// Those of an undirected graph are its weak ones.
void run_strong(Job& job) {
  const Arguments& arguments = job.arguments();
  std::optional<StrongVariant> variant;
  const auto name = arguments.choice("variant");
  if (name && name != "union-find") variant = parse_strong_variant(*name);
  const autotune::PlanOptions requested =
      operators_wanted(job, StrongComponents::operators(), variant == StrongVariant::depth_first);

  Entries edges = read_pattern(job, arguments.operand(0));
  const bool are_weak = !variant && edges.symmetry != Symmetry::general;
  if (name && !variant && !are_weak)
    throw Error(Fault::bad_input, "union-find finds only an undirected graph's strong components");
  const Graph graph = build_graph(job, edges, Kernel::operators, requested);
  const auto run = [&](auto search) {
    int rounds = 0;
    job.timed_runs([&] { rounds = search.run(); });
    const VertexValues<Index> labels = search.labels();
    if (arguments.has("check"))
      job.timed_check([&] { return check_strong_components(edges, labels); });
    report_components(job, graph, labels, rounds, to_string(search.variant()));
  };
  if (are_weak) return run(job.timed("prepare", [&] { return Components(graph); }));
  run(job.timed("prepare", [&] { return StrongComponents(graph, variant); }));
}

void run_components(Job& job) {
  const Arguments& arguments = job.arguments();
  if (arguments.has("strong")) return run_strong(job);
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
  report_components(job, graph, labels, rounds, "");
}

}  // namespace

Command components_command() {
  return {"components",
          {"GRAPH"},
          "Find a graph's weak or strong components",
          analytics_options(
              {{"strong", "", "follow the edges' directions"}, {"top", "K", "list the K largest"}},
              "component, as the least id in it",
              "union-find, label-propagation; with --strong depth-first, signatures"),
          run_components};
}

}  // namespace skerry::app
