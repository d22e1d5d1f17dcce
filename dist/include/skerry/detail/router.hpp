#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "skerry/buffer.hpp"
#include "skerry/communicator.hpp"
#include "skerry/detail/parallel.hpp"
#include "skerry/detail/relay.hpp"
#include "skerry/partition.hpp"

namespace skerry::detail {

/// Calls `body(begin, count)` on batches of this rank's `total` items, equally often on every
/// rank, so that the body may communicate while its buffers stay small.
template <class Body>
void in_batches(const Communicator& ranks, int threads, std::size_t total, Body&& body) {
  const std::size_t batch = std::clamp<std::size_t>(
      std::max(to_size(threads) << 16, to_size(ranks.size()) << 10), 1 << 17, 1 << 21);
  const std::size_t rounds = ranks.max(divide_up(total, batch));
  for (std::size_t round = 0; round < rounds; ++round) {
    const std::size_t begin = std::min(total, round * batch);
    body(begin, std::min(batch, total - begin));
  }
}

/// Sends a batch of items each to a rank of its own, and can bring back an answer to each. It
/// keeps its buffers from batch to batch. Every call is collective.
class Router {
 public:
  Router(Communicator ranks, int threads) : ranks_(std::move(ranks)), threads_(threads) {}

  /// Sends `item(i, r)` to rank r = `destination(i)` for each i < count. Returns what arrived, in
  /// the order of the senders and then of i; it is valid until the next `send` or `fetch`.
  template <class Destination, class MakeItem>
  auto send(std::size_t count, Destination&& destination, MakeItem&& item) {
    using Item = decltype(item(count, 0));
    ranks_.together([&] {
      reserve<LocalIndex>(slots_, count);
      group_by_rank(count, destination, item, reserve<Item>(outgoing_, count));
    });
    received_ = ranks_.announce(sent_);
    if (ranks_.size() == 1) return std::span<const Item>(items<Item>(outgoing_), count);
    Item* incoming = ranks_.together([&] { return reserve<Item>(incoming_, arrived()); });
    exchange_parts(ranks_, outgoing_.data(), sent_, incoming, received_, sizeof(Item));
    return std::span<const Item>(incoming, arrived());
  }

  /// Where each rank's items lie in the result of the last `send`.
  const std::vector<Extent>& received() const { return received_; }

  /// Answers the k-th item that arrived with `answer(k)`, and calls `take(i, answer)` for each
  /// item i that this rank sent. Both run on many threads at once.
  template <class Answer, class Take>
  void reply(Answer&& answer, Take&& take) {
    using Item = decltype(answer(std::size_t{}));
    const std::size_t count = sent_.back().end();
    ranks_.together([&] {
      reserve<Item>(returned_, count);
      Item* answers = reserve<Item>(answers_, arrived());
      parallel_for(threads_, arrived(), [&](std::size_t k) { answers[k] = answer(k); });
    });
    Item* returned = items<Item>(returned_);
    exchange_parts(ranks_, answers_.data(), received_, returned, sent_, sizeof(Item));
    const LocalIndex* slots = items<LocalIndex>(slots_);
    parallel_for(threads_, count, [&](std::size_t i) { take(i, returned[slots[i]]); });
  }

  /// Reads a vector that is spread over the ranks: `out[i]` becomes the entry at `index(i)`.
  /// `piece` is this rank's part of the vector, by position.
  template <class T, class IndexOf>
  void fetch(const Partition& partition, const T* piece, IndexOf&& index, std::span<T> out) {
    if (ranks_.size() == 1) {
      parallel_for(threads_, out.size(), [&](std::size_t i) { out[i] = piece[index(i)]; });
      return;
    }
    const auto positions = send_positions(partition, out.size(), index);
    reply([&](std::size_t k) { return piece[positions[k]]; },
          [&](std::size_t i, const T& value) { out[i] = value; });
  }

  /// Sends each `index(i)` to its owner, where it arrives as a position.
  template <class IndexOf>
  std::span<const LocalIndex> send_positions(const Partition& partition, std::size_t count,
                                             IndexOf&& index) {
    return send(
        count, [&](std::size_t i) { return partition.owner(index(i)); },
        [&](std::size_t i, int owner) { return partition.position(index(i), owner); });
  }

 private:
  template <class T>
  static T* items(Buffer<std::byte>& buffer) {
    return reinterpret_cast<T*>(buffer.data());
  }

  template <class T>
  static T* reserve(Buffer<std::byte>& buffer, std::size_t count) {
    if (buffer.size() < count * sizeof(T))
      buffer = Buffer<std::byte>(count * sizeof(T) / 8 * 9 + 8);
    return items<T>(buffer);
  }

  std::size_t arrived() const { return received_.back().end(); }

  // A stable counting sort by destination, which leaves each item's new place in `slots_`.
  template <class Destination, class MakeItem, class Item>
  void group_by_rank(std::size_t count, Destination& destination, MakeItem& item, Item* grouped) {
    LocalIndex* slots = items<LocalIndex>(slots_);
    if (ranks_.size() == 1) {
      parallel_for(threads_, count, [&](std::size_t i) {
        slots[i] = static_cast<LocalIndex>(i);
        grouped[i] = item(i, 0);
      });
      sent_ = {{0, count}};
      return;
    }
    const int parts = threads_for(count, threads_);
    const std::size_t ranks = to_size(ranks_.size());
    const std::size_t stride = ranks + 32;  // Keeps the threads' counters on separate cache lines.
    std::vector<LocalIndex> cursors(to_size(parts) * stride);
    parallel_shares(parts, count, [&](std::size_t part, std::size_t begin, std::size_t end) {
      LocalIndex* counts = &cursors[part * stride];
      for (std::size_t i = begin; i < end; ++i) {
        ++counts[slots[i] = static_cast<LocalIndex>(destination(i))];
      }
    });
    sent_.resize(ranks);
    LocalIndex next = 0;
    for (std::size_t rank = 0; rank < ranks; ++rank) {
      const LocalIndex first = next;
      for (std::size_t at = rank; at < cursors.size(); at += stride) {
        next += std::exchange(cursors[at], next);
      }
      sent_[rank] = {first, next - first};
    }
    parallel_shares(parts, count, [&](std::size_t part, std::size_t begin, std::size_t end) {
      LocalIndex* cursor = &cursors[part * stride];
      for (std::size_t i = begin; i < end; ++i) {
        const LocalIndex rank = slots[i];
        grouped[slots[i] = cursor[rank]++] = item(i, static_cast<int>(rank));
      }
    });
  }

  Communicator ranks_;
  int threads_;
  std::vector<Extent> sent_;
  std::vector<Extent> received_;
  Buffer<std::byte> slots_;
  Buffer<std::byte> outgoing_;
  Buffer<std::byte> incoming_;
  Buffer<std::byte> answers_;
  Buffer<std::byte> returned_;
};

}  // namespace skerry::detail
