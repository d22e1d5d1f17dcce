#include <fmt/format.h>

#include <cmath>

#include "graph_job.hpp"
#include "skerry/error.hpp"
#include "skerry/routes.hpp"

namespace skerry::app {
namespace {

// Against a tree from the other end, which is checked itself.
std::optional<std::string> check_first(const Entries& edges, const Graph& graph,
                                       std::pair<Index, Index> ends,
                                       const std::vector<Path>& paths) {
  Sssp search(graph);
  search.run(ends.first);
  const SearchTree<> tree = search.tree();
  if (auto fault = check_sssp(edges, tree).fault) return fault;
  const double least = distance_to(graph.context(), tree, ends.second);
  if (paths.empty() ? std::isinf(least) : paths.front().length <= least + 1e-12 * std::abs(least))
    return std::nullopt;
  return fmt::format("a path of length {} is missing", least);
}

autotune::PlanOptions options_for_paths(Job& job) {
  autotune::PlanOptions requested = plan_options_from(job);
  requested.variant.reset();
  require_only_variant(job, "paths", "yen");
  if (wants_single(job.arguments()))
    throw Error(Fault::bad_input, "paths has no precision single; choose double");
  requested.device = requested.device.value_or(DeviceChoice{});
  // On any other grid it would work on a copy.
  requested.grid = requested.grid.value_or(GridShape{job.context().world().size(), 1});
  job.expect(Kernel::sssp, requested);
  const DeviceInfo device = Graph::require_feasible(
      job.context(), {.device = *requested.device, .limits = requested.limits});
  if (job.context().world().any(!device.has_doubles())) {
    job.context().warn("the device has no double precision, so paths runs on the CPU alone");
    requested.device = DeviceChoice{};
    requested.tuning.sharing = {};
  }
  return requested;
}

void run_paths(Job& job) {
  const Arguments& arguments = job.arguments();
  const std::array ends{arguments.required("source"), arguments.required("target")};
  const auto count = static_cast<std::size_t>(arguments.integer("count", 1, 100'000'000, 1));
  const autotune::PlanOptions requested = options_for_paths(job);

  Entries edges = read_graph(job, arguments.operand(0), Kernel::sssp);
  const Index source = edges.ids.find(ends[0]);
  const Index target = edges.ids.find(ends[1]);
  const Graph graph = build_graph(job, edges, Kernel::sssp, requested);
  std::vector<Path> paths;
  job.timed_runs([&] { paths = PathFinder(graph).run(source, target, count); });

  if (arguments.has("check"))
    job.timed_check([&] {
      const auto fault = check_paths(edges, source, target, paths);
      return fault ? fault : check_first(edges, graph, {source, target}, paths);
    });
  if (const auto path = arguments.text("output"))
    job.timed("write", [&] { write_paths(graph.ids(), paths, *path); });
  Json& lengths = job.result()["lengths"] = Json::array();
  for (const Path& path : paths) lengths.push_back(path.length);
  std::string finding = fmt::format("{} path{} from {} to {}", paths.size(),
                                    paths.size() == 1 ? "" : "s", ends[0], ends[1]);
  if (!paths.empty())
    finding += fmt::format(", of lengths from {} to {}", paths.front().length, paths.back().length);
  report_run(job, graph, finding, "yen");
}

}  // namespace

Command paths_command() {
  const std::vector<Option> own{
      source_option(),
      {"target", "W", "the vertex to end at"},
      {"count", "K", "how many paths; 1 by default", 'k'},
      file_to_write("output", OutputKind::table, "write each path's length and vertices"),
      repeat_option()};
  return {"paths",
          {"GRAPH"},
          "Find the K shortest loopless paths between two vertices",
          own + input_options() + plan_options("yen"),
          run_paths,
          /*is_serial=*/true};
}

}  // namespace skerry::app
