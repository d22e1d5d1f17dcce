#pragma once

#include "communication/neighbor_exchange.hpp"

namespace skerry::detail {

/// A repeated exchange in which a rank may have something for every other, but often little. The
/// ranks stand in rows, which are nodes if those have several. Short messages are gathered along
/// the sender's row, and go down the receiver's column as one. A long one goes straight, once its
/// length has come that way.
class GatheredExchange {
 public:
  using Arrival = NeighborExchange::Arrival;

  /// Collective. The width of the rows that saves most messages, or 1 if too few would be saved.
  static int width_for(const Communicator& ranks, std::span<const std::size_t> most_items);

  /// Collective. As for a NeighborExchange. `width` must divide the number of ranks.
  GatheredExchange(const Communicator& ranks, int width, std::span<const std::size_t> most_items,
                   std::size_t item_bytes, std::size_t most_gathered = 2048);

  /// Collective. Sends `outgoing[i]` to the i-th rank that may get any. What it returns is valid
  /// until the next call, and need not be aligned.
  std::span<const Arrival> exchange(std::span<const std::span<const std::byte>> outgoing);

 private:
  // A message, whose bytes are here only if it is short.
  struct Letter {
    std::size_t length = 0;
    const std::byte* data = nullptr;
  };

  // Among the `count` ranks first, first + stride, ..., each of which gets a bundle of letters.
  class Hop {
   public:
    Hop(const Communicator& ranks, int first, int stride, int count, std::size_t most_gathered);

    /// The k-th letter of bundle b is at `k * count + b` before, and at `b * letters + k` after.
    void carry(std::vector<Letter>& letters);

   private:
    std::size_t most_gathered_;
    std::size_t count_;
    std::size_t letters_;  // In a bundle.
    std::size_t bundle_bytes_ = letters_ * (sizeof(std::size_t) + most_gathered_);
    NeighborExchange neighbors_;
    Buffer<std::byte> outbox_;
    std::vector<std::span<const std::byte>> bundles_{count_};
  };

  Communicator ranks_;
  std::size_t most_gathered_;
  Hop along_row_;
  Hop along_column_;
  std::vector<int> targets_;
  std::vector<Extent> slots_;  // Of the inbox, by rank.
  Buffer<std::byte> inbox_;
  std::vector<Letter> sent_;
  std::vector<Letter> received_;
  std::vector<Arrival> arrivals_;
};

}  // namespace skerry::detail
