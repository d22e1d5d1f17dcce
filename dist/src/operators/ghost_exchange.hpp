#pragma once

#include <algorithm>
#include <cstring>

#include "communication/neighbor_exchange.hpp"
#include "operators/local_graph.hpp"
#include "skerry/detail/prefetch.hpp"

namespace skerry::detail {

/// Carries news of a few vertices between their copies: from a ghost of a target to the owner,
/// along the grid row, and from an owner to the ghosts of that source, along the grid column.
class GhostExchange {
 public:
  /// Collective. For items of this size.
  GhostExchange(const LocalGraph& graph, std::size_t item_bytes);

  /// How many channels lead here. Each is from one rank, about one vertex.
  std::size_t channels() const { return listeners_.size(); }

  /// Posts an item with a `vertex`, which must be the only one about that vertex in this round.
  template <class Item>
  void post(Item item) {
    const LocalIndex end = route_starts_[item.vertex + 1];
    for (LocalIndex at = route_starts_[item.vertex]; at < end; ++at) {
      Outbox& outbox = outboxes_[routes_[at].outbox];
      // A device that has failed repeats vertices.
      if (outbox.used == outbox.bytes.size()) continue;
      item.vertex = routes_[at].channel;
      std::memcpy(&outbox.bytes[std::exchange(outbox.used, outbox.used + sizeof item)], &item,
                  sizeof item);
    }
  }

  /// Calls `visit` on each item, when what it takes to post about its vertex has been fetched.
  template <class Item, class Visit>
  void prepare_each(std::span<const Item> items, Visit&& visit) const {
    constexpr std::size_t ahead = 16;
    const auto start_for = [&](std::size_t i) {
      return &route_starts_[items[std::min(i, items.size() - 1)].vertex];
    };
    for (std::size_t i = 0; i < items.size(); ++i) {
      prefetch(start_for(i + 2 * ahead));
      prefetch(routes_.data() + *start_for(i + ahead));
      visit(items[i]);
    }
  }

  /// Collective. Calls `take(item, channel)` for each that arrives, with its vertex as it is
  /// numbered here.
  template <class Item, class Take>
  void exchange(Take&& take) {
    for (const NeighborExchange::Arrival& arrival : deliver()) {
      const LocalIndex first = first_channels_[to_size(arrival.from)];
      for (Item item : arrival.as<Item>()) {
        const LocalIndex channel = first + item.vertex;
        item.vertex = listeners_[channel];
        take(item, channel);
      }
    }
  }

 private:
  struct Route {
    LocalIndex outbox;
    LocalIndex channel;  // Among those from this rank to that one.
  };

  struct Outbox {
    Buffer<std::byte> bytes;
    std::size_t used = 0;
  };

  using Lists = std::vector<std::vector<LocalIndex>>;

  void connect(const Lists& speakers, const Lists& listeners, LocalIndex vertices,
               std::size_t item_bytes);
  std::span<const NeighborExchange::Arrival> deliver();

  Buffer<LocalIndex> route_starts_;  // By vertex.
  Buffer<Route> routes_;
  std::vector<LocalIndex> listeners_;       // By channel.
  std::vector<LocalIndex> first_channels_;  // By rank.
  std::vector<Outbox> outboxes_;
  std::vector<std::span<const std::byte>> outgoing_;
  std::optional<NeighborExchange> neighbors_;
};

}  // namespace skerry::detail
