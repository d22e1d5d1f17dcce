#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "layout/device_tuples.hpp"
#include "layout/sound_entries.hpp"
#include "skerry/detail/kronecker_rule.hpp"
#include "skerry/detail/require.hpp"
#include "skerry/graph500.hpp"
#include "skerry/text.hpp"
#include "skerry/tree_checker.hpp"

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

Setting setting_of(const Context& context) {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  std::string library = text.data();
  library.resize(std::min(library.size(), library.find_first_of(",\n")));
  return {SKERRY_VERSION, context.world().sum(context.node().rank() == 0 ? 1 : 0),
          context.binding(), library};
}

// Where a device has made them, it keeps a copy.
struct Tuples {
  Tuples(const Grid& grid, const Problem& problem, const Generator& generator)
      : entries{grid.context(), generator.shape().rows, generator.shape().rows,
                Symmetry::symmetric} {
    const auto count = static_cast<std::size_t>(generator.shape().units);
    const auto on_device = [&] {
      entries.tuples = Buffer<Tuple>(count);
      copy = grid.device().generate(
          detail::KroneckerRule::of(problem.scale, static_cast<std::uint64_t>(problem.seed)),
          entries.tuples, problem.sssp ? &entries.values.emplace<Buffer<double>>(count) : nullptr);
    };
    is_on_device = detail::DeviceTuples::builds_sooner(grid, count, entries.rows) &&
                   grid.device().attempt(on_device);
    if (!is_on_device) entries = generate(grid.context(), generator, problem.sssp);
  }

  // The specification tells kernel 1 nothing but the tuples.
  void count_vertices(const Grid& grid) {
    auto device = is_on_device ? detail::DeviceTuples(grid, entries) : detail::DeviceTuples();
    const auto found = device.attempt(std::mem_fn(&detail::TupleKernels::greatest));
    const Tuple greatest = found ? *found : detail::greatest_of(entries.tuples, grid.threads());
    entries.rows = entries.columns =
        grid.world().max(std::max(greatest.row(), greatest.column())) + 1;
    entries.ids = IdTable::numbered(entries.context, entries.rows, 0);
  }

  Entries entries;
  bool is_on_device;
  std::shared_ptr<void> copy;
};

struct Outcome {
  Search search;
  std::optional<std::string> fault;
};

Outcome search_by(Bfs& bfs, const Entries& tuples, TreeChecker& checker, Index root) {
  BfsSummary summary;
  const double seconds =
      tuples.context.time("search", [&] { summary = bfs.run(root, Bfs::Record::parents); });
  BfsVerdict verdict;
  const double validation_seconds =
      tuples.context.time("check", [&] { verdict = checker.check(bfs); });
  Outcome outcome{
      {root, seconds, verdict.edges, summary.reached, summary.edges_examined, validation_seconds},
      {}};
  if (verdict.fault)
    outcome.fault = fmt::format("breaks rule {}: {}", verdict.broken_rule, *verdict.fault);
  return outcome;
}

Outcome search_by(Sssp& sssp, const Entries& tuples, TreeChecker& checker, Index root) {
  const double seconds = tuples.context.time("search", [&] { sssp.run(root); });
  PathVerdict verdict;
  Index reached = 0;
  const double validation_seconds = tuples.context.time("check", [&] {
    const SearchTree<> tree = sssp.tree();
    verdict = checker.check_distances(tree);
    reached = tuples.context.world().sum(std::ssize(tree.parents) -
                                         std::ranges::count(tree.parents, unreached));
  });
  if (verdict.fault) verdict.fault = "gives wrong shortest paths: " + *verdict.fault;
  return {{root, seconds, verdict.edges, reached, 0, validation_seconds}, verdict.fault};
}

// Returns why it stopped early, if it did.
template <class Kernel>
std::string search_all(Kernel& kernel, const Entries& tuples, const Graph& graph,
                       const std::vector<Index>& roots, Series& series) {
  TreeChecker checker(tuples, graph);
  for (const Index root : roots) {
    tuples.context.progress(
        "searching and validating",
        static_cast<double>(series.searches.size()) / static_cast<double>(roots.size()));
    const Outcome outcome = search_by(kernel, tuples, checker, root);
    series.searches.push_back(outcome.search);
    if (outcome.fault) return fmt::format("the search from {} {}", root, *outcome.fault);
  }
  return "";
}

}  // namespace

std::string Problem::spec() const {
  return fmt::format("kronecker:scale={},edgefactor={},seed={}", scale, edgefactor, seed);
}

Result run(const Context& context, const Problem& problem, Plan plan) {
  // The specification lets no search pass anything on to the next.
  plan.tuning.sharing.learns = false;
  const auto generator = Generator::from_spec(problem.spec());
  detail::require(problem.bfs || problem.sssp, "the benchmark needs a kernel to run");
  if (problem.bfs) parse_bfs_variant(plan.variant);
  const SsspOptions path_options{.variant = parse_sssp_variant(problem.bfs ? "" : plan.variant),
                                 .single_precision = true,
                                 .expected_runs = search_count};
  const Grid grid(context, plan);
  require_memory(context, problem);
  if (plan.device.kind != DeviceKind::cpu)
    require_device_memory(context, problem, grid.device_info());

  Result result{problem, context.world().size()};
  result.setting = setting_of(context);
  std::optional<Tuples> made;
  result.generation_seconds =
      context.time("generate", [&] { made.emplace(grid, problem, *generator); });
  const Entries& tuples = made.value().entries;
  const std::vector<Index> roots = draw_sources(tuples, search_count, problem.seed);
  if (roots.empty()) {
    throw Error(Fault::bad_input, "the graph has nothing but loops to search; raise the scale");
  }

  std::optional<Graph> graph;
  std::optional<Bfs> bfs;
  std::optional<Sssp> sssp;
  result.construction_seconds = context.time("construct", [&] {
    made.value().count_vertices(grid);
    graph.emplace(tuples, plan);
    if (problem.bfs) bfs.emplace(*graph);
    if (problem.sssp) sssp.emplace(*graph, path_options);
  });
  result.plan = graph->plan();
  result.plan.variant = bfs ? to_string(bfs->variant()) : to_string(sssp.value().variant());
  result.device_name = graph->device_info().name;
  result.vertices = graph->vertices();

  if (bfs) result.failure = search_all(*bfs, tuples, *graph, roots, result.bfs);
  if (sssp && result.failure.empty())
    result.failure = search_all(*sssp, tuples, *graph, roots, result.sssp);
  return result;
}

}  // namespace skerry::graph500
