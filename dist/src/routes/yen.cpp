// The k shortest loopless paths, by Yen's method.
//
// A branch is the set of paths that follow a known one up to some vertex, and leave it there by
// none of some banned edges. The next path is the best of any branch. By Lawler's saving, it then
// splits only its own branch, from where it left off, so branches never overlap.
//
// A branch waits under a lower bound, and is searched only when that comes first. Most never are.

#include <map>

#include "routes/spur_search.hpp"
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
  Yen(const Graph& graph, Index target) : search_(graph, target) {}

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
    detour += branch.root_detour;
    wait(detour, std::move(branch));
  }

  void accept(std::vector<Index> vertices, std::size_t shared, const std::vector<Index>& banned) {
    double length = 0;
    double detour = 0;
    std::size_t passed = 0;
    for (const SpurSearch::Step& step : search_.steps_of(vertices)) {
      if (++passed >= shared) {
        Branch branch{paths_.size(), passed, detour,
                      passed == shared ? banned : std::vector<Index>()};
        branch.banned.push_back(vertices[passed]);
        wait(detour + step.least_other, std::move(branch));
      }
      length += step.weight;
      detour += step.detour;
    }
    paths_.push_back({length, std::move(vertices)});
  }

  SpurSearch search_;
  std::vector<Path> paths_;
  std::multimap<std::pair<double, bool>, Branch> branches_;  // By detour, the searched ones first.
};

}  // namespace

std::vector<Path> shortest_paths(const Graph& graph, Index source, Index target,
                                 std::size_t count) {
  for (const Index vertex : {source, target}) require_vertex(vertex, graph.vertices());
  return Yen(graph, target).run(source, count);
}

}  // namespace skerry
