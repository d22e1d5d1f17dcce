#include "skerry/forest.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "graph_job.hpp"
#include "skerry/error.hpp"

namespace skerry::app {
namespace {

void run_forest(Job& job) {
  const Arguments& arguments = job.arguments();
  std::optional<ForestVariant> variant;
  if (const auto name = arguments.choice("variant")) variant = parse_forest_variant(*name);
  const autotune::PlanOptions requested =
      operators_wanted(job, Forest::operators(), variant == ForestVariant::kruskal);

  Entries edges = read_graph(job, arguments.operand(0), Kernel::sssp);
  const Graph graph = build_graph(job, edges, Kernel::operators, requested);
  Forest search = job.timed("prepare", [&] { return Forest(graph, variant); });
  int rounds = 0;
  job.timed_runs([&] { rounds = search.run(); });

  const Entries forest = job.timed("write", [&] { return search.edges(); });
  if (arguments.has("check")) job.timed_check([&] { return check_forest(edges, forest); });
  const Communicator& world = job.context().world();
  const auto& weights = std::get<Buffer<double>>(forest.values);
  const double weight =
      world.sum(static_cast<double>(std::reduce(weights.begin(), weights.end(), 0.0L)));
  const auto is_infinite = [](double length) { return std::isinf(length); };
  if (world.any(!std::isfinite(weight)) && !world.any(std::ranges::any_of(weights, is_infinite)))
    throw Error(Fault::bad_input,
                "the forest's weight overflows double precision; scale the weights down");
  write_graph(job, forest, {.as_table = true});

  const Index count = world.sum(std::ssize(weights));
  const Index trees = graph.vertices() - count;
  job.result().update({{"edges", count}, {"weight", weight}, {"trees", trees}, {"rounds", rounds}});
  report_run(job, graph,
             fmt::format("{} edges of weight {} join {} vertices into {} tree{}", count, weight,
                         graph.vertices(), trees, trees == 1 ? "" : "s"),
             to_string(search.variant()));
}

}  // namespace

Command forest_command() {
  const std::vector<Option> own{
      file_to_write("output", OutputKind::entries, "write each edge's ends and weight"),
      repeat_option()};
  return {"forest",
          {"GRAPH"},
          "Find a minimum spanning forest",
          own + input_options() + plan_options("kruskal, boruvka"),
          run_forest};
}

}  // namespace skerry::app
