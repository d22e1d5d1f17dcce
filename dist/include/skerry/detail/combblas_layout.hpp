#pragma once

#include <span>
#include <vector>

#include "skerry/context.hpp"
#include "skerry/detail/router.hpp"
#include "skerry/partition.hpp"

// Where CombBLAS keeps things, and the way there. None of it needs CombBLAS itself.
namespace skerry::detail {

/// Equal ranges, of which the last takes the remainder.
Partition combblas_ranges(Index size, int parts);
/// A vector is cut for the rows of the grid, and each part again for the columns.
Partition combblas_pieces(Index size, GridShape grid);

/// Collective. Throws an Error unless the two have the same ranks in the same order.
void require_same_ranks(const Context& context, MPI_Comm theirs);
/// Throws an Error that names `what` if it is above `most`.
void require_within(Index count, std::uint64_t most, const char* what);

/// Collective. Sends `item(i)` to the rank `owner(i)` for each i < count, and returns what arrives.
template <class Owner, class MakeItem>
auto deliver(const Context& context, std::size_t count, Owner owner, MakeItem item) {
  const Communicator& world = context.world();
  std::vector<decltype(item(count))> items;
  Router router(world, context.threads());
  in_batches(world, context.threads(), count, [&](std::size_t first, std::size_t size) {
    const auto arrived = router.send(
        size, [&](std::size_t i) { return owner(first + i); },
        [&](std::size_t i, int) { return item(first + i); });
    world.together([&] { items.insert(items.end(), arrived.begin(), arrived.end()); });
  });
  return items;
}

}  // namespace skerry::detail
