#include "graph/checks/find_astray.hpp"

#include "skerry/detail/router.hpp"

namespace skerry::detail {

// Each round doubles how far up the tree a vertex sees. The source and the unreached vertices see
// themselves, and so in the end may those on a cycle.
std::optional<Index> find_astray(const Context& context, const Partition& partition, Index source,
                                 std::span<const Index> parents) {
  const Communicator& world = context.world();
  const std::size_t size = parents.size();
  const auto room = [&] { return Buffer<Index>(size); };
  Buffer<Index> ancestors = world.together(room);
  parallel_for(context.threads(), size, [&](std::size_t i) {
    ancestors[i] = parents[i] == unreached ? partition.index(world.rank(), i) : parents[i];
  });
  Router router(world, context.threads());
  for (Index sight = 1;; sight *= 2) {
    std::size_t astray = 0;
    while (astray < size && (parents[astray] == unreached || ancestors[astray] == source)) ++astray;
    if (!world.any(astray < size)) return std::nullopt;
    if (sight >= partition.size()) {
      if (astray == size) return std::nullopt;
      return partition.index(world.rank(), astray);
    }
    Buffer<Index> farther = world.together(room);
    in_batches(world, context.threads(), size, [&](std::size_t first, std::size_t count) {
      router.fetch(
          partition, ancestors.data(), [&](std::size_t i) { return ancestors[first + i]; },
          std::span(farther.data() + first, count));
    });
    ancestors = std::move(farther);
  }
}

}  // namespace skerry::detail
