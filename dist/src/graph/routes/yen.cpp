// The k shortest loopless paths, by Yen's method.
//
// A branch is the set of paths that follow a known one up to some vertex, and leave it there by
// none of some banned edges. The next path is the best of any branch. By Lawler's saving, it then
// splits only its own branch, from where it left off, so branches never overlap.
//
// A branch waits under a lower bound, and is searched only when that comes first. Most never are,
// and a search ends where it meets the known path again, so its cost does not follow that's length.

#include <fmt/format.h>

#include <deque>
#include <map>
#include <queue>

#include "graph/routes/spur_search.hpp"
#include "graph/weights.hpp"
#include "skerry/detail/require.hpp"
#include "skerry/routes.hpp"

namespace skerry {
namespace {

using namespace detail;

struct Branch {
  double detour;  // None of its paths has less.
  double root_detour;
  std::size_t trunk;  // The known path, and how many of its vertices they share.
  std::size_t shared;

  bool operator>(const Branch& other) const {
    return std::tie(detour, trunk, shared) > std::tie(other.detour, other.trunk, other.shared);
  }
};

// The best path of a branch.
struct Candidate {
  Branch branch;
  std::vector<Index> spur;
};

// A path that has been accepted, with the branch of which it was the best.
struct Known {
  Trunk trunk;
  std::size_t shared;
  std::vector<Index> banned;
};

class Yen {
 public:
  Yen(const Graph& reversed, bool has_negative, Index target, std::size_t count)
      : reversed_(reversed),
        has_negative_(has_negative),
        count_(count),
        search_(reversed, has_negative, target) {}

  std::vector<Path> run(Index source) && {
    SpurSearch::Outcome first = search_.run(Trunk({source}), 1, {}, highest<double>);
    if (!first.spur.empty() && count_ > 0) accept({Trunk(std::move(first.spur)), 1, {}});
    while (paths_.size() < count_ && !(branches_.empty() && candidates_.empty())) {
      reversed_.context().progress(
          "finding paths", static_cast<double>(paths_.size()) / static_cast<double>(count_));
      if (least_branch() < least_candidate()) {
        search_next();
      } else {
        accept(completed(candidates_.extract(candidates_.begin()).mapped()));
      }
    }
    // Detours round otherwise than lengths.
    std::ranges::stable_sort(paths_, {}, &Path::length);
    return std::move(paths_);
  }

 private:
  double least_branch() const {
    if (branches_.empty()) return highest<double>;
    return branches_.top().detour;
  }

  double least_candidate() const {
    if (candidates_.empty()) return highest<double>;
    return candidates_.begin()->first;
  }

  // From this detour on, enough better paths are known.
  double needless_detour() const {
    if (candidates_.empty() || paths_.size() + candidates_.size() < count_) return highest<double>;
    return candidates_.rbegin()->first;
  }

  void wait(const Branch& branch) {
    if (branch.detour < needless_detour()) branches_.push(branch);
  }

  std::vector<Index> banned_by(const Branch& branch) const {
    const Known& known = known_[branch.trunk];
    std::vector<Index> banned = branch.shared == known.shared ? known.banned : std::vector<Index>();
    banned.push_back(known.trunk.vertices()[branch.shared]);
    return banned;
  }

  // A branch without a path would have its search go through the whole graph. So it gives up at a
  // limit, which doubles whenever the branch comes first again.
  void search_next() {
    Branch branch = branches_.top();
    branches_.pop();
    const double rival = std::min(least_branch(), least_candidate());
    auto [detour, spur] = search_.run(known_[branch.trunk].trunk, branch.shared, banned_by(branch),
                                      2 * std::max(branch.detour, rival) + search_.grain());
    branch.detour = add_detours(detour, branch.root_detour);
    if (spur.empty()) return wait(branch);
    if (branch.detour >= needless_detour()) return;
    ask_for(sizeof(Index) * spur.size());
    candidates_.emplace(branch.detour, Candidate{branch, std::move(spur)});
    if (paths_.size() + candidates_.size() > count_)
      candidates_.erase(std::prev(candidates_.end()));
  }

  Known completed(const Candidate& candidate) const {
    const Trunk& trunk = known_[candidate.branch.trunk].trunk;
    const std::span<const Index> old = trunk.vertices();
    const auto root = old.first(candidate.branch.shared - 1);
    const auto rest = old.subspan(trunk.position_of(candidate.spur.back()).value() + 1);
    std::vector<Index> vertices(root.begin(), root.end());
    vertices.insert(vertices.end(), candidate.spur.begin(), candidate.spur.end());
    vertices.insert(vertices.end(), rest.begin(), rest.end());
    return {Trunk(std::move(vertices)), candidate.branch.shared, banned_by(candidate.branch)};
  }

  // Asking takes all ranks, so it asks for a little more each time.
  void ask_for(std::size_t bytes) {
    if (bytes > granted_) {
      granted_ = bytes + (std::size_t{1} << 20);
      reversed_.context().require_memory(static_cast<double>(granted_),
                                         fmt::format("path {}", paths_.size() + 1));
    }
    granted_ -= bytes;
  }

  void accept(Known known) {
    const std::span<const Index> vertices = known.trunk.vertices();
    ask_for(vertices.size() * (sizeof(SpurSearch::Step) + 4 * sizeof(Index) + sizeof(Branch)));
    double length = 0;
    double size = 0;
    double detour = 0;
    std::size_t passed = 0;
    known.trunk.straight_from = 0;
    for (const SpurSearch::Step& step : search_.steps_of(known.trunk)) {
      if (++passed >= known.shared && paths_.size() + 1 < count_)
        wait({add_detours(detour, step.least_other), detour, known_.size(), passed});
      if (step.detour > 0) known.trunk.straight_from = passed;
      length += step.weight;
      size += std::abs(step.weight);
      detour = add_detours(detour, step.detour);
    }
    require(std::isfinite(length) && detour < longest_detour,
            fmt::format("the length of path {} overflows double precision; scale the weights down",
                        paths_.size() + 1));
    if (has_negative_ && !paths_.empty()) require_distinct(size);
    paths_.push_back({length, {vertices.begin(), vertices.end()}});
    known_.push_back(std::move(known));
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
  std::size_t count_;
  SpurSearch search_;
  std::vector<Path> paths_;
  std::vector<Known> known_;
  // A deque grows without a copy.
  std::priority_queue<Branch, std::deque<Branch>, std::greater<>> branches_;
  std::multimap<double, Candidate> candidates_;  // By detour; no more than paths are still wanted.
  std::size_t granted_ = 0;                      // Bytes.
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
    : has_negative_(require_path_weights(graph, graph.engine()->local(),
                                         weight_range(graph.engine()->local()), false)
                        .has_value()),
      reversed_(reversed(graph.with_owners())) {}

std::vector<Path> PathFinder::run(const Vertex& source, const Vertex& target,
                                  std::size_t count) const {
  const Index from = reversed_.ids().index_of(source);
  return Yen(reversed_, has_negative_, reversed_.ids().index_of(target), count).run(from);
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
