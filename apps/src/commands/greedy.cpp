#include "skerry/greedy.hpp"

#include <fmt/format.h>

#include <numeric>

#include "graph_job.hpp"

namespace skerry::app {
namespace {

void run_greedy(Job& job, GreedyGoal goal) {
  const bool colors = goal == GreedyGoal::coloring;
  const Kernel kernel = colors ? Kernel::color : Kernel::mis;
  const Arguments& arguments = job.arguments();
  const std::int64_t seed = seed_from(arguments);
  const autotune::PlanOptions requested = plan_options_from(job);
  job.expect(kernel, requested);

  Entries edges = read_graph(job, arguments.operand(0), kernel);
  const Graph graph = build_graph(job, edges, kernel, requested);
  Greedy greedy = job.timed("prepare", [&] { return Greedy(graph, goal); });
  int rounds = 0;
  job.timed_runs([&] { rounds = greedy.run(seed); });

  const VertexValues<Index> choices = greedy.choices();
  const std::span<const Index> piece = choices.piece;
  if (arguments.has("check"))
    job.timed_check([&] { return (colors ? check_coloring : check_mis)(edges, choices); });
  write_columns(job, graph, choices.partition,
                {{colors ? "color" : "member", VertexColumn::Numbers{piece}}});

  const Communicator& world = job.context().world();
  const Index count = colors ? world.max(piece.empty() ? 0 : std::ranges::max(piece) + 1)
                             : world.sum(std::accumulate(piece.begin(), piece.end(), Index{0}));
  job.result().update({{colors ? "colors" : "size", count}, {"rounds", rounds}});
  report_run(job, graph,
             fmt::format("{} {} {} vertices", count, colors ? "colours for" : "members among",
                         graph.vertices()));
}

}  // namespace

Command color_command() {
  return {"color",
          {"GRAPH"},
          "Colour a graph's vertices so that neighbours differ",
          analytics_options({seed_option("breaks ties of degree")}, "colour", "jones-plassmann"),
          [](Job& job) { run_greedy(job, GreedyGoal::coloring); }};
}

Command mis_command() {
  return {"mis",
          {"GRAPH"},
          "Find a maximal independent set",
          analytics_options({seed_option("breaks ties of degree")}, "membership", "luby"),
          [](Job& job) { run_greedy(job, GreedyGoal::independent_set); }};
}

}  // namespace skerry::app
