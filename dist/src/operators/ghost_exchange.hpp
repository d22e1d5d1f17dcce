#pragma once

#include <algorithm>
#include <cstring>

#include "communication/gathered_exchange.hpp"
#include "operators/local_graph.hpp"
#include "skerry/detail/prefetch.hpp"

namespace skerry::detail {

/// Carries news of a few vertices between their copies: from a ghost on one side to the owner, and
/// from an owner to the ghosts on one side.
class GhostExchange {
 public:
  /// Collective. A message is a LocalIndex and its payload, which have `item_bytes` together.
  GhostExchange(const LocalGraph& graph, std::optional<BlockSide> folded,
                std::optional<BlockSide> expanded, std::size_t item_bytes);

  /// How many channels lead here. Each is from one rank, about one vertex.
  std::size_t channels() const { return listeners_.size(); }

  /// Posts the only message about a vertex in this round. `write` is given each copy's payload.
  template <class Write>
  void post(LocalIndex vertex, Write&& write) {
    const LocalIndex end = route_starts_[vertex + 1];
    for (LocalIndex at = route_starts_[vertex]; at < end; ++at) post_by(routes_[at], write);
  }

  template <class Payload>
  void post_value(LocalIndex vertex, const Payload& value) {
    post(vertex, [&](std::byte* payload) { std::memcpy(payload, &value, sizeof value); });
  }

  /// Gives the route to each ghost on the expanded side a length. They go by the side's `places`.
  void set_lengths(const GhostSide& expanded, std::span<const float> lengths);

  /// Posts about an own vertex by just those routes whose lengths `pass`.
  template <class Payload, class Pass>
  void post_value(LocalIndex vertex, const Payload& value, Pass pass) {
    const auto write = [&](std::byte* payload) { std::memcpy(payload, &value, sizeof value); };
    const LocalIndex end = route_starts_[vertex + 1];
    for (LocalIndex at = route_starts_[vertex]; at < end; ++at) {
      if (pass(lengths_[at])) post_by(routes_[at], write);
    }
  }

  /// Calls `visit` on each vertex, or item with a `vertex`, when what it takes to post about that
  /// has been fetched.
  template <class Item, class Visit>
  void prepare_each(std::span<const Item> items, Visit&& visit) const {
    constexpr std::size_t ahead = 16;
    const auto start_for = [&](std::size_t i) {
      const Item& item = items[std::min(i, items.size() - 1)];
      if constexpr (std::is_integral_v<Item>) {
        return &route_starts_[item];
      } else {
        return &route_starts_[item.vertex];
      }
    };
    for (std::size_t i = 0; i < items.size(); ++i) {
      prefetch(start_for(i + 2 * ahead));
      prefetch(routes_.data() + *start_for(i + ahead));
      if (!lengths_.empty()) prefetch(lengths_.data() + *start_for(i + ahead));
      visit(items[i]);
    }
  }

  /// Collective. Sends what has been posted, and returns how many messages have arrived.
  std::size_t deliver();

  /// Calls `take(vertex, channel, payload)` for each of those, with the vertex as it is numbered
  /// here.
  template <class Take>
  void for_each_arrival(Take&& take) const {
    for (const NeighborExchange::Arrival& arrival : arrivals_) {
      const LocalIndex first = first_channels_[to_size(arrival.from)];
      for (std::size_t at = 0; at < arrival.data.size(); at += item_bytes_) {
        LocalIndex channel = 0;
        std::memcpy(&channel, &arrival.data[at], sizeof channel);
        take(listeners_[first + channel], first + channel,
             arrival.data.data() + at + sizeof channel);
      }
    }
  }

  /// Collective. Both of those, for payloads of one type.
  template <class Payload, class Take>
  void exchange(Take&& take) {
    deliver();
    for_each_arrival([&](LocalIndex vertex, LocalIndex channel, const std::byte* payload) {
      Payload value;
      std::memcpy(&value, payload, sizeof value);
      take(vertex, channel, value);
    });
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

  void connect(const Lists& speakers, const Lists& listeners, LocalIndex vertices);

  template <class Write>
  void post_by(Route route, Write& write) {
    Outbox& outbox = outboxes_[route.outbox];
    // A device that has failed repeats vertices.
    if (outbox.used == outbox.bytes.size()) return;
    std::byte* item = &outbox.bytes[std::exchange(outbox.used, outbox.used + item_bytes_)];
    std::memcpy(item, &route.channel, sizeof(LocalIndex));
    write(item + sizeof(LocalIndex));
  }

  std::size_t item_bytes_;
  Buffer<LocalIndex> route_starts_;  // By vertex.
  Buffer<Route> routes_;
  Buffer<float> lengths_;
  std::vector<LocalIndex> listeners_;       // By channel.
  std::vector<LocalIndex> first_channels_;  // By rank.
  std::vector<Outbox> outboxes_;
  std::vector<std::span<const std::byte>> outgoing_;
  // Unless the rank is alone, one of these two carries the messages.
  std::optional<NeighborExchange> neighbors_;
  std::optional<GatheredExchange> gathered_;
  std::span<const NeighborExchange::Arrival> arrivals_;
};

}  // namespace skerry::detail
