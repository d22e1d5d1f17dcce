#include "skerry/pagerank.hpp"

#include <fmt/format.h>

#include "graph_job.hpp"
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

std::vector<VertexValue<double>> personal_from(const Arguments& arguments, const IdTable& ids) {
  std::vector<VertexValue<double>> personal;
  for (const std::string& item : arguments.list("personalize")) {
    const std::size_t sign = item.rfind('=');
    personal.push_back(
        {ids.find(item.substr(0, sign)),
         sign == item.npos ? 1 : parse_real("a personal weight", item.substr(sign + 1))});
  }
  return personal;
}

void run_pagerank(Job& job) {
  const Arguments& arguments = job.arguments();
  PageRankOptions options = options_from(arguments);
  top_count(arguments);
  autotune::Wishes wishes = wishes_from(job, "power");
  wishes.workload.value_bytes = options.single_precision ? sizeof(float) : sizeof(double);
  wishes.workload.iterations = options.iterations;
  autotune::require_feasible(job.context(), Kernel::pagerank, wishes);

  Entries edges = read_graph(job, arguments.operand(0), Kernel::pagerank);
  if (arguments.has("personalize")) options.personal = personal_from(arguments, edges.ids);
  const Graph graph = build_graph(job, edges, Kernel::pagerank, wishes);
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
                         options.iterations  ? "ran"
                         : summary.converged ? "converged in"
                                             : "did not converge in",
                         summary.iterations, summary.residual));
  report_top(job, graph, ranks, "vertex", "rank");
}

}  // namespace

Command pagerank_command() {
  const std::vector<Option> own{
      {"damping", "D", "the chance to follow an edge; 0.85 by default"},
      {"tolerance", "T", "of the L1 change; 1e-9 by default, and 1e-6 in single precision"},
      {"iterations", "N", "exactly N plain iterations instead"},
      {"max-iterations", "N", "give up after so many"},
      {"personalize", "V[=W],...", "jump to these vertices alone, by their weights"},
      {"top", "K", "list the K highest ranks"}};
  return {"pagerank",
          {"GRAPH"},
          "Rank a graph's vertices by PageRank",
          with_schedules(analytics_options(own, "rank", "gauss-seidel, power")),
          run_pagerank};
}

}  // namespace skerry::app
