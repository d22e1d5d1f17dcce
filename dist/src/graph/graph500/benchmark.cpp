#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "skerry/bfs.hpp"
#include "skerry/detail/require.hpp"
#include "skerry/graph500.hpp"
#include "skerry/sssp.hpp"
#include "skerry/text.hpp"

namespace skerry::graph500 {
namespace {

constexpr std::size_t search_count = 64;

// Building takes the most: the tuples, both directions of each, and a few arrays by vertex.
void require_memory(const Context& context, const Problem& problem) {
  const double per_edge =
      sizeof(Tuple) + (context.world().size() > 1 ? 18.0 : 16.0) + (problem.sssp ? 24 : 0);
  const double per_vertex = per_edge * problem.edgefactor + 32;
  context.require_memory(std::ldexp(per_vertex, problem.scale) / context.world().size(),
                         fmt::format("scale {}", problem.scale));
}

// Lower bounds, since how many tuples are repeats shows only later.
void require_device_memory(const Context& context, const Problem& problem,
                           const DeviceInfo& device) {
  const double vertices = std::ldexp(1.0, problem.scale) / context.world().size();
  const double result = vertices * sizeof(Index);
  const double edges = problem.scale < 16 ? 0 : 6 * vertices * std::min(problem.edgefactor, 16);
  context.world().together([&] {
    if (3 * result + edges <= static_cast<double>(device.memory) &&
        result <= static_cast<double>(device.largest_allocation)) {
      return;
    }
    throw Error(
        Fault::resources,
        fmt::format("not enough device memory: scale {} needs over {}, with {} in one array, "
                    "but {} offers {} and {}; use more devices, or --device cpu",
                    problem.scale, format_bytes(3 * result + edges), format_bytes(result),
                    device.name, format_bytes(static_cast<double>(device.memory)),
                    format_bytes(static_cast<double>(device.largest_allocation))));
  });
}

struct Outcome {
  Search search;
  std::optional<std::string> fault;
};

Outcome search_by(Bfs& bfs, const Entries& tuples, Index root) {
  BfsSummary summary;
  const double seconds =
      tuples.context.time("search", [&] { summary = bfs.run(root, Bfs::Record::parents); });

  // The timed search gives parents alone. Levels worked out from those could never break the
  // second rule, so they come from a search of their own.
  BfsVerdict verdict;
  const double validation_seconds = tuples.context.time("check", [&] {
    SearchTree<> tree = bfs.tree();
    bfs.run(root, Bfs::Record::parents_and_levels);
    tree.levels = bfs.tree().levels;
    verdict = check_bfs(tuples, tree);
  });
  Outcome outcome{
      {root, seconds, verdict.edges, summary.reached, summary.edges_examined, validation_seconds},
      {}};
  if (verdict.fault)
    outcome.fault = fmt::format("breaks rule {}: {}", verdict.broken_rule, *verdict.fault);
  return outcome;
}

Outcome search_by(Sssp& sssp, const Entries& tuples, Index root) {
  const double seconds = tuples.context.time("search", [&] { sssp.run(root); });
  PathVerdict verdict;
  Index reached = 0;
  const double validation_seconds = tuples.context.time("check", [&] {
    const SearchTree<> tree = sssp.tree();
    verdict = check_sssp(tuples, tree);
    reached = tuples.context.world().sum(std::ssize(tree.parents) -
                                         std::ranges::count(tree.parents, unreached));
  });
  if (verdict.fault) verdict.fault = "gives wrong shortest paths: " + *verdict.fault;
  return {{root, seconds, verdict.edges, reached, 0, validation_seconds}, verdict.fault};
}

// Returns why it stopped early, if it did.
template <class Kernel>
std::string search_all(Kernel& kernel, const Entries& tuples, const std::vector<Index>& roots,
                       Series& series) {
  for (const Index root : roots) {
    tuples.context.progress(
        "searching and validating",
        static_cast<double>(series.searches.size()) / static_cast<double>(roots.size()));
    const Outcome outcome = search_by(kernel, tuples, root);
    series.searches.push_back(outcome.search);
    if (outcome.fault) return fmt::format("the search from {} {}", root, *outcome.fault);
  }
  return "";
}

}  // namespace

std::string Problem::spec() const {
  return fmt::format("kronecker:scale={},edgefactor={},seed={}", scale, edgefactor, seed);
}

Result run(const Context& context, const Problem& problem, const Plan& plan) {
  const auto generator = Generator::from_spec(problem.spec());
  detail::require(problem.bfs || problem.sssp, "the benchmark needs a kernel to run");
  if (problem.bfs) parse_bfs_variant(plan.variant);
  const SsspOptions path_options{.variant = parse_sssp_variant(problem.bfs ? "" : plan.variant),
                                 .single_precision = true,
                                 .expected_runs = search_count};
  const DeviceInfo device = Graph::require_feasible(context, plan);
  require_memory(context, problem);
  if (plan.device.kind != DeviceKind::cpu) require_device_memory(context, problem, device);

  Result result{problem, context.world().size()};
  std::optional<Entries> tuples;
  result.generation_seconds =
      context.time("generate", [&] { tuples = generate(context, *generator, problem.sssp); });
  const std::vector<Index> roots = draw_sources(*tuples, search_count, problem.seed);
  if (roots.empty()) {
    throw Error(Fault::bad_input, "the graph has nothing but loops to search; raise the scale");
  }

  std::optional<Graph> graph;
  std::optional<Bfs> bfs;
  std::optional<Sssp> sssp;
  result.construction_seconds = context.time("construct", [&] {
    graph.emplace(*tuples, plan);
    if (problem.bfs) bfs.emplace(*graph);
    if (problem.sssp) sssp.emplace(*graph, path_options);
  });
  result.plan = graph->plan();
  result.plan.variant = bfs ? to_string(bfs->variant()) : to_string(sssp.value().variant());
  result.device_name = graph->device_info().name;

  if (bfs) result.failure = search_all(*bfs, *tuples, roots, result.bfs);
  if (sssp && result.failure.empty())
    result.failure = search_all(*sssp, *tuples, roots, result.sssp);
  return result;
}

}  // namespace skerry::graph500
