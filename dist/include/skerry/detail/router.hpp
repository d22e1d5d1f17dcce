#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "skerry/buffer.hpp"
#include "skerry/communicator.hpp"
#include "skerry/detail/parallel.hpp"
#include "skerry/partition.hpp"

namespace skerry::detail {

/// Calls `body(begin, count)` on batches of this rank's `total` items, equally often on every
/// rank, so that the body may communicate while its buffers stay small.
void in_batches(const Communicator& ranks, int threads, std::size_t total,
                FunctionRef<void(std::size_t, std::size_t)> body);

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
    const auto count_stretch = [&](std::size_t begin, std::size_t end, LocalIndex* counts) {
      LocalIndex* slots = items<LocalIndex>(slots_);
      for (std::size_t i = begin; i < end; ++i)
        ++counts[slots[i] = static_cast<LocalIndex>(destination(i))];
    };
    const auto place_stretch = [&](std::size_t begin, std::size_t end, LocalIndex* cursors) {
      LocalIndex* slots = items<LocalIndex>(slots_);
      Item* grouped = items<Item>(outgoing_);
      if (cursors == nullptr) {
        for (std::size_t i = begin; i < end; ++i) {
          slots[i] = static_cast<LocalIndex>(i);
          grouped[i] = item(i, 0);
        }
        return;
      }
      for (std::size_t i = begin; i < end; ++i) {
        const LocalIndex rank = slots[i];
        grouped[slots[i] = cursors[rank]++] = item(i, static_cast<int>(rank));
      }
    };
    Buffer<std::byte>& arrivals = deliver(count, sizeof(Item), count_stretch, place_stretch);
    return std::span<const Item>(items<Item>(arrivals), arrived());
  }

  /// Where each rank's items lie in the result of the last `send`.
  const std::vector<Extent>& received() const { return received_; }

  /// Answers the k-th item that arrived with `answer(k)`, and calls `take(i, answer)` for each
  /// item i that this rank sent. Both run on many threads at once.
  template <class Answer, class Take>
  void reply(Answer&& answer, Take&& take) {
    using Item = decltype(answer(std::size_t{}));
    bring_back(
        sizeof(Item),
        [&](std::size_t begin, std::size_t end) {
          Item* answers = items<Item>(answers_);
          for (std::size_t k = begin; k < end; ++k) answers[k] = answer(k);
        },
        [&](std::size_t begin, std::size_t end) {
          Item* returned = items<Item>(returned_);
          const LocalIndex* slots = items<LocalIndex>(slots_);
          for (std::size_t i = begin; i < end; ++i) take(i, returned[slots[i]]);
        });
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

  std::size_t arrived() const { return received_.back().end(); }

  // Only the loops over a stretch of the items know their type. Those of `send` have a counter
  // for each rank, or none if there is just one rank.
  using Loop = FunctionRef<void(std::size_t begin, std::size_t end)>;
  using CountingLoop = FunctionRef<void(std::size_t begin, std::size_t end, LocalIndex* counters)>;

  Buffer<std::byte>& deliver(std::size_t count, std::size_t item_bytes, CountingLoop count_stretch,
                             CountingLoop place_stretch);
  void group_by_rank(std::size_t count, CountingLoop count_stretch, CountingLoop place_stretch);
  void bring_back(std::size_t item_bytes, Loop answer, Loop take);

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
