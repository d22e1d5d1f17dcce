#include "skerry/search_tree.hpp"

#include "layout/reserved.hpp"

namespace skerry {
namespace {

template <class T>
std::vector<T> copy_of(const VertexValues<T>& given) {
  const std::span<const T> values = given.piece;
  std::vector<T> copy = detail::reserved<T>(given.ids().context().threads(), values.size());
  copy.assign(values.begin(), values.end());
  return copy;
}

// `spell(indices)` is collective.
template <class Spelling, class Spell>
SearchTree<Spelling> spelled(const SearchTree<>& tree, Spell spell) {
  const Communicator& world = tree.parents.ids().context().world();
  auto own = world.together([&] { return Buffer<Index>(tree.parents.size()); });
  detail::parallel_for(tree.parents.ids().context().threads(), own.size(),
                       [&](std::size_t i) { own[i] = tree.partition.index(world.rank(), i); });
  return {tree.partition,
          spell(std::span(&tree.source, 1)).front(),
          spell(tree.parents.piece),
          copy_of(tree.levels),
          copy_of(tree.distances),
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
