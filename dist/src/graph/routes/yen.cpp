// The k shortest loopless paths, by Yen's method.
//
// A branch is the set of paths that follow a known one up to some vertex, and leave it there by
// none of some banned edges. The next path is the best of any branch. By Lawler's saving, it then
// splits only its own branch, from where it left off, so branches never overlap.
//
// A branch waits under a lower bound, and is searched only when that comes first. Most never are.

#include <fmt/format.h>

#include <map>

#include "graph/routes/spur_search.hpp"
#include "graph/weights.hpp"
#include "skerry/detail/require.hpp"
#include "skerry/routes.hpp"

namespace skerry {
namespace {

using namespace detail;

struct Branch {
  std::size_t path;  // The known one, and how many of its vertices they share.
  std::size_t shared;
  double root_detour;
  std::vector<Index> banned;
  std::vector<Index> spur{};  // That of its best path, once it is found.
};

class Yen {
 public:
  Yen(const Graph& reversed, bool has_negative, Index target)
      : reversed_(reversed), has_negative_(has_negative), search_(reversed, has_negative, target) {}

  std::vector<Path> run(Index source, std::size_t count) && {
    SpurSearch::Outcome first = search_.run({&source, 1}, {}, highest<double>);
    if (!first.spur.empty() && count > 0) accept(std::move(first.spur), 1, {});
    while (paths_.size() < count && !branches_.empty()) {
      auto next = branches_.extract(branches_.begin());
      Branch& branch = next.mapped();
      const std::span<const Index> root(paths_[branch.path].vertices.data(), branch.shared);
      if (branch.spur.empty()) {
        search(std::move(branch), root, next.key().first);
      } else {
        branch.spur.insert(branch.spur.begin(), root.begin(), root.end() - 1);
        accept(std::move(branch.spur), branch.shared, branch.banned);
      }
    }
    // Detours round otherwise than lengths.
    std::ranges::stable_sort(paths_, {}, &Path::length);
    return std::move(paths_);
  }

 private:
  void wait(double detour, Branch branch) {
    const bool is_unsearched = branch.spur.empty();
    if (detour < highest<double>)
      branches_.emplace(std::pair(detour, is_unsearched), std::move(branch));
  }

  // A branch without a path would have its search go through the whole graph. So it gives up at a
  // limit, which doubles whenever the branch comes first again.
  void search(Branch branch, std::span<const Index> root, double bound) {
    double rival = highest<double>;
    if (!branches_.empty()) rival = branches_.begin()->first.first;
    auto [detour, spur] =
        search_.run(root, branch.banned, 2 * std::max(bound, rival) + search_.grain());
    branch.spur = std::move(spur);
    detour = add_detours(detour, branch.root_detour);
    wait(detour, std::move(branch));
  }

  void accept(std::vector<Index> vertices, std::size_t shared, const std::vector<Index>& banned) {
    double length = 0;
    double size = 0;
    double detour = 0;
    std::size_t passed = 0;
    for (const SpurSearch::Step& step : search_.steps_of(vertices)) {
      if (++passed >= shared) {
        Branch branch{paths_.size(), passed, detour,
                      passed == shared ? banned : std::vector<Index>()};
        branch.banned.push_back(vertices[passed]);
        wait(add_detours(detour, step.least_other), std::move(branch));
      }
      length += step.weight;
      size += std::abs(step.weight);
      detour = add_detours(detour, step.detour);
    }
    require(std::isfinite(length) && detour < longest_detour,
            fmt::format("the length of path {} overflows double precision; scale the weights down",
                        paths_.size() + 1));
    if (has_negative_ && !paths_.empty()) require_distinct(size);
    paths_.push_back({length, std::move(vertices)});
  }

  // Detours round as the first path's length does. If that dwarfs the weights of a later path, they
  // cannot tell it from its rivals.
  void require_distinct(double size) const {
    const double first = paths_.front().length;
    if (-first <= 0x1p20 * size) return;
    const LocalGraph& local = reversed_.engine()->local();
    if (-first <= 0x1p20 * weight_range(local).lightest) return;
    require(-first < 0x1p51 && has_whole_weights(local),
            fmt::format("beside the length {} of path 1, the weights of path {} are too small to "
                        "tell it from others; ask for fewer paths",
                        first, paths_.size() + 1));
  }

  const Graph& reversed_;
  bool has_negative_;
  SpurSearch search_;
  std::vector<Path> paths_;
  std::multimap<std::pair<double, bool>, Branch> branches_;  // By detour, the searched ones first.
};

// With whole rows on their owners, and on the CPU if the device cannot find exact distances.
Graph reversed(const Graph& graph) {
  Plan plan = graph.plan();
  plan.grid = {graph.context().world().size(), 1};
  const bool moves = graph.context().world().any(!graph.device_info().has_doubles());
  if (moves) plan = {.grid = plan.grid, .threads = plan.threads, .order = plan.order};
  if (graph.matrix().data()->made_symmetric && plan.grid == graph.plan().grid && !moves)
    return graph;
  // A graph's matrix has an edge in the row of its target.
  Entries edges = graph.matrix().local_entries();
  edges.ids = graph.ids();
  return {edges, plan};
}

}  // namespace

PathFinder::PathFinder(const Graph& graph)
    : has_negative_(require_path_weights(graph, graph.engine()->local(), false).has_value()),
      reversed_(reversed(graph)) {}

std::vector<Path> PathFinder::run(const Vertex& source, const Vertex& target,
                                  std::size_t count) const {
  const Index from = reversed_.ids().index_of(source);
  return Yen(reversed_, has_negative_, reversed_.ids().index_of(target)).run(from, count);
}

std::vector<BasicPath<VertexId>> shortest_paths(const Graph& graph, VertexId source,
                                                VertexId target, std::size_t count) {
  std::vector<BasicPath<VertexId>> paths;
  for (const Path& path : PathFinder(graph).run(source, target, count))
    paths.push_back({path.length, graph.ids().ids_of(path.vertices)});
  return paths;
}

std::vector<BasicPath<std::string>> shortest_paths(const Graph& graph, const VertexName& source,
                                                   const VertexName& target, std::size_t count) {
  std::vector<BasicPath<std::string>> paths;
  for (const Path& path : PathFinder(graph).run(source.text, target.text, count))
    paths.push_back({path.length, graph.ids().labels_of(path.vertices)});
  return paths;
}

}  // namespace skerry
