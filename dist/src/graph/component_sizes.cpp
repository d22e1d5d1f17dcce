#include <algorithm>

#include "skerry/components.hpp"
#include "skerry/detail/require.hpp"
#include "skerry/detail/router.hpp"

namespace skerry {

using namespace detail;

VertexValues<Index> component_sizes(const Context& context, const VertexValues<Index>& labels) {
  const Communicator& world = context.world();
  const Partition& partition = labels.partition;
  Buffer<Index> sizes = world.together([&] {
    require(std::ranges::all_of(
                labels.piece, [&](Index label) { return label >= 0 && label < partition.size(); }),
            "a component's label is no vertex");
    return Buffer<Index>(partition.piece_size(world.rank()));
  });
  Router router(world, context.threads());
  in_batches(world, context.threads(), labels.piece.size(),
             [&](std::size_t first, std::size_t count) {
               // Most of a batch has one label, which would flood its owner.
               const auto counts = world.together([&] {
                 std::vector<Index> batch(&labels.piece[first], &labels.piece[first] + count);
                 std::ranges::sort(batch);
                 std::vector<VertexValue<Index>> runs;
                 for (const Index label : batch) {
                   if (runs.empty() || runs.back().vertex != label) runs.push_back({label, 0});
                   ++runs.back().value;
                 }
                 return runs;
               });
               const auto arrived = router.send(
                   counts.size(), [&](std::size_t i) { return partition.owner(counts[i].vertex); },
                   [&](std::size_t i, int) { return counts[i]; });
               for (const auto& [label, members] : arrived)
                 sizes[partition.position(label, world.rank())] += members;
             });
  return {labels.distribution()->grid(), labels.ids(), partition, sizes};
}

}  // namespace skerry
