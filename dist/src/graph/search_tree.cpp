#include "skerry/search_tree.hpp"

namespace skerry {
namespace {

// `spell(indices)` is collective.
template <class Spelling, class Spell>
SearchTree<Spelling> spelled(const SearchTree<>& tree, Spell spell) {
  const Communicator& world = tree.parents.ids().context().world();
  auto own = world.together([&] { return Buffer<Index>(tree.parents.size()); });
  for (std::size_t i = 0; i < own.size(); ++i) own[i] = tree.partition.index(world.rank(), i);
  return {tree.partition,
          spell(std::span(&tree.source, 1)).front(),
          spell(tree.parents.piece),
          {tree.levels.begin(), tree.levels.end()},
          {tree.distances.begin(), tree.distances.end()},
          spell(own),
          tree.summary,
          tree.single_precision};
}

}  // namespace

SearchTree<VertexId> in_ids(const SearchTree<>& tree) {
  const IdTable& ids = tree.parents.ids();
  return spelled<VertexId>(tree,
                           [&](std::span<const Index> indices) { return ids.ids_of(indices); });
}

SearchTree<std::string> in_names(const SearchTree<>& tree) {
  const IdTable& ids = tree.parents.ids();
  return spelled<std::string>(tree, [&](std::span<const Index> indices) {
    std::vector<std::string> names = ids.labels_of(indices);
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (indices[i] == unreached) names[i].clear();
    }
    return names;
  });
}

}  // namespace skerry
