#include "graph/routes/walk.hpp"

#include "skerry/detail/require.hpp"
#include "skerry/routes.hpp"

namespace skerry {
namespace detail {

std::vector<Index> walk_back(const Communicator& world, const Partition& partition, Index first,
                             Index last, const std::function<Index(LocalIndex)>& parent_at) {
  require_vertex(last, partition.size());
  const auto goes_on = [&](Index vertex) {
    return vertex != first && vertex >= 0 && vertex < partition.size();
  };
  std::vector<Index> route{last};
  while (goes_on(route.back())) {
    require(std::ssize(route) <= partition.size(), "the parents form a cycle");
    // The owner goes as far as it can alone.
    std::vector<Index> stretch;
    for (Index at = route.back(); goes_on(at) && partition.owner(at) == world.rank() &&
                                  std::ssize(stretch) < partition.size();)
      stretch.push_back(at = parent_at(partition.position(at, world.rank())));
    stretch = world.concatenate<Index>(stretch);
    route.insert(route.end(), stretch.begin(), stretch.end());
  }
  if (route.back() != first) return {};
  std::ranges::reverse(route);
  return route;
}

}  // namespace detail

std::vector<Index> route_to(const Context& context, const SearchTree<>& tree,
                            const Vertex& target) {
  return detail::walk_back(context.world(), tree.partition, tree.source,
                           tree.parents.ids().index_of(target),
                           [&](LocalIndex position) { return tree.parents[position]; });
}

double distance_to(const Context& /*context*/, const SearchTree<>& tree, const Vertex& target) {
  return tree.distances.at(target);
}

}  // namespace skerry
