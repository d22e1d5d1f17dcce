#include "skerry/search_tree.hpp"

namespace skerry {
namespace {

// `spell(indices)` is collective.
template <class Spelling, class Spell>
SearchTree<Spelling> spelled(SearchTree<> tree, Spell spell) {
  const Communicator& world = tree.parents.ids().context().world();
  auto own = world.together([&] { return Buffer<Index>(tree.parents.size()); });
  for (std::size_t i = 0; i < own.size(); ++i) own[i] = tree.partition.index(world.rank(), i);
  return {tree.partition,
          spell(std::span(&tree.source, 1)).front(),
          spell(tree.parents.piece),
          std::move(tree.levels),
          std::move(tree.distances),
          spell(own),
          tree.summary,
          tree.single_precision};
}

}  // namespace

SearchTree<VertexId> in_ids(SearchTree<> tree) {
  const IdTable ids = tree.parents.ids();
  return spelled<VertexId>(std::move(tree),
                           [&](std::span<const Index> indices) { return ids.ids_of(indices); });
}

SearchTree<std::string> in_names(SearchTree<> tree) {
  const IdTable ids = tree.parents.ids();
  return spelled<std::string>(std::move(tree), [&](std::span<const Index> indices) {
    std::vector<std::string> names = ids.labels_of(indices);
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (indices[i] == unreached) names[i].clear();
    }
    return names;
  });
}

}  // namespace skerry
