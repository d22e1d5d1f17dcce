#include "skerry/pagerank.hpp"

#include <fmt/format.h>

#include "graph_job.hpp"
#include "personalize.hpp"
#include "skerry/text.hpp"

namespace skerry::app {
namespace {

PageRankOptions options_from(const Arguments& arguments) {
  constexpr int most = 1'000'000'000;
  PageRankOptions options{.single_precision = wants_single(arguments)};
  if (const auto text = arguments.text("damping")) options.damping = parse_real("--damping", *text);
  if (const auto text = arguments.text("tolerance"))
    options.tolerance = parse_real("--tolerance", *text);
  if (arguments.has("iterations")) options.iterations = arguments.integer("iterations", 0, most);
  if (arguments.has("max-iterations"))
    options.most_iterations = arguments.integer("max-iterations", 1, most);
  options.require_valid();
  return options;
}

void run_pagerank(Job& job) {
  const Arguments& arguments = job.arguments();
  PageRankOptions options = options_from(arguments);
  top_count(arguments);
  autotune::PlanOptions requested = plan_options_from(job, Kernel::pagerank);
  requested.workload.value_bytes = options.single_precision ? sizeof(float) : sizeof(double);
  requested.workload.iterations = options.iterations;
  job.expect(Kernel::pagerank, requested);

  Entries edges = read_graph(job, arguments.operand(0), Kernel::pagerank);
  if (const auto list = arguments.text("personalize"))
    options.personal = parse_personal(*list, edges.ids);
  const Graph graph = build_graph(job, edges, Kernel::pagerank, requested);
  PageRank ranking = job.timed("prepare", [&] { return PageRank(graph, options); });
  PageRankSummary summary;
  job.timed_runs([&] { summary = ranking.run(); });

  const VertexValues<double> ranks = ranking.ranks();
  if (arguments.has("check"))
    job.timed_check([&] { return check_pagerank(edges, ranks, options); });
  write_columns(job, graph, ranks.partition, {{"rank", VertexColumn::Reals{ranks.piece}}});

  job.result().update({{"iterations", summary.iterations},
                       {"residual", summary.residual},
                       {"converged", summary.converged}});
  report_run(job, graph,
             fmt::format("{} {} iterations, the last of which changed the ranks by {:.3g}",
                         options.iterations ? "ran" : "converged in", summary.iterations,
                         summary.residual));
  report_top(job, graph, ranks, "vertex", "rank");
}

}  // namespace

Command pagerank_command() {
  const std::vector<Option> own{
      {"damping", "D", "the chance to follow an edge; 0.85 by default"},
      {"tolerance", "T", "of the L1 change; 1e-9 by default, and 1e-6 in single precision"},
      {"iterations", "N", "exactly N plain iterations instead"},
      {"max-iterations", "N", "fail after so many"},
      {"personalize", "V[=W],...", "jump to these vertices alone, by their weights"},
      {"top", "K", "list the K highest ranks"}};
  return {"pagerank",
          {"GRAPH"},
          "Rank a graph's vertices by PageRank",
          with_schedules(analytics_options(own, "rank", "gauss-seidel, power")),
          run_pagerank};
}

}  // namespace skerry::app
