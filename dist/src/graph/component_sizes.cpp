#include <algorithm>

#include "skerry/components.hpp"
#include "skerry/detail/require.hpp"
#include "skerry/detail/router.hpp"

namespace skerry {

using namespace detail;

namespace {

// Most vertices have one of a few labels, which would flood their owners. A label may still be
// listed more than once.
std::vector<VertexValue<Index>> merged_counts(std::span<const Index> labels) {
  std::array<VertexValue<Index>, 1024> recent{};
  std::vector<VertexValue<Index>> counts;
  const auto list = [&](VertexValue<Index> count) {
    if (count.value > 0) counts.push_back(count);
  };
  for (const Index label : labels) {
    VertexValue<Index>& slot = recent[to_size(label) % recent.size()];
    if (slot.vertex != label) list(std::exchange(slot, {label, 0}));
    ++slot.value;
  }
  std::ranges::for_each(recent, list);
  return counts;
}

}  // namespace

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
  in_batches(
      world, context.threads(), labels.piece.size(), [&](std::size_t first, std::size_t count) {
        const auto counts =
            world.together([&] { return merged_counts(labels.piece.subspan(first, count)); });
        const auto arrived = router.send(
            counts.size(), [&](std::size_t i) { return partition.owner(counts[i].vertex); },
            [&](std::size_t i, int) { return counts[i]; });
        for (const auto& [label, members] : arrived)
          sizes[partition.position(label, world.rank())] += members;
      });
  return {labels.distribution()->grid(), labels.ids(), partition, sizes};
}

}  // namespace skerry
