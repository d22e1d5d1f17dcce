#pragma once

#include <vector>

#include "skerry/detail/router.hpp"
#include "skerry/distribution.hpp"

namespace skerry::detail {

/// Collective. Asks the owners of `index(i)`, for each i < count, who holds those. The distribution
/// must have a migration.
template <class IndexOf>
std::vector<Migration::Holder> ask_for_holders(Router& router, const Distribution& distribution,
                                               std::size_t count, IndexOf&& index) {
  auto holders =
      distribution.grid().world().together([&] { return std::vector<Migration::Holder>(count); });
  const auto positions = router.send_positions(distribution.partition(), count, index);
  router.reply([&](std::size_t k) { return distribution.migration()->holder_of(positions[k]); },
               [&](std::size_t i, Migration::Holder holder) { holders[i] = holder; });
  return holders;
}

/// Collective. As `Router::send`, of `item(i, position)` to the rank that holds `index(i)`.
template <class IndexOf, class MakeItem>
auto send_to_holders(Router& router, const Distribution& distribution, std::size_t count,
                     IndexOf&& index, MakeItem&& item) {
  const Partition& partition = distribution.partition();
  std::vector<Migration::Holder> holders;
  if (distribution.migration() != nullptr)
    holders = ask_for_holders(router, distribution, count, index);
  return router.send(
      count,
      [&](std::size_t i) { return holders.empty() ? partition.owner(index(i)) : holders[i].rank; },
      [&](std::size_t i, int rank) {
        return item(i, holders.empty() ? partition.position(index(i), rank) : holders[i].position);
      });
}

/// The same, where the position is all that arrives.
template <class IndexOf>
std::span<const LocalIndex> send_to_holders(Router& router, const Distribution& distribution,
                                            std::size_t count, IndexOf&& index) {
  return send_to_holders(router, distribution, count, index,
                         [](std::size_t, LocalIndex position) { return position; });
}

/// Collective. Replaces the values of the indices that this rank holds by those that it owns.
template <class T>
void move_to_owners(const Distribution& distribution, T& array, std::size_t item_bytes) {
  if (const Migration* migration = distribution.migration()) {
    const auto items = array.update({0, array.size()});
    migration->to_owners(reinterpret_cast<std::byte*>(items.data()), item_bytes);
  }
}

}  // namespace skerry::detail
