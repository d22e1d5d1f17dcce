#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "skerry/bfs.hpp"
#include "skerry/error.hpp"
#include "skerry/graph500.hpp"
#include "skerry/text.hpp"

namespace skerry::graph500 {
namespace {

constexpr std::size_t search_count = 64;

// Building takes the most: the tuples, both directions of each, and a few arrays by vertex.
void require_memory(const Context& context, const Problem& problem) {
  const double per_edge = sizeof(Tuple) + (context.world().size() > 1 ? 18.0 : 16.0);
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

}  // namespace

std::string Problem::spec() const {
  return fmt::format("kronecker:scale={},edgefactor={},seed={}", scale, edgefactor, seed);
}

Result run(const Context& context, const Problem& problem, const Plan& plan) {
  const auto generator = Generator::from_spec(problem.spec());
  parse_bfs_variant(plan.variant);
  const DeviceInfo device = Graph::require_feasible(context, plan);
  require_memory(context, problem);
  if (plan.device.kind != DeviceKind::cpu) require_device_memory(context, problem, device);

  Result result{problem, context.world().size()};
  std::optional<Entries> tuples;
  result.generation_seconds =
      context.time("generate", [&] { tuples = generate(context, *generator, false); });
  const std::vector<Index> roots = draw_sources(*tuples, search_count, problem.seed);
  if (roots.empty()) {
    throw Error(Fault::bad_input, "the graph has nothing but loops to search; raise the scale");
  }

  std::optional<Graph> graph;
  std::optional<Bfs> bfs;
  result.construction_seconds =
      context.time("construct", [&] { bfs.emplace(graph.emplace(*tuples, plan)); });
  result.plan = graph->plan();
  result.plan.variant = to_string(bfs->variant());
  result.device_name = graph->device_info().name;

  for (const Index root : roots) {
    context.progress("searching and validating", static_cast<double>(result.searches.size()) /
                                                     static_cast<double>(roots.size()));
    BfsSummary summary;
    const double seconds =
        context.time("search", [&] { summary = bfs->run(root, Bfs::Record::parents); });

    // The timed search gives parents alone. Levels worked out from those could never break the
    // second rule, so they come from a search of their own.
    BfsVerdict verdict;
    const double validation_seconds = context.time("check", [&] {
      BfsTree tree = bfs->tree();
      bfs->run(root, Bfs::Record::parents_and_levels);
      tree.levels = bfs->tree().levels;
      verdict = check_bfs(*tuples, tree);
    });
    result.searches.push_back({root, seconds, verdict.edges, summary.reached,
                               summary.edges_examined, validation_seconds});
    if (!verdict.valid()) {
      result.failure = fmt::format("the search from {} breaks rule {}: {}", root,
                                   verdict.broken_rule, verdict.reason);
      break;
    }
  }
  return result;
}

}  // namespace skerry::graph500
