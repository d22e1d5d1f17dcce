#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "communication/transfers.hpp"
#include "skerry/buffer.hpp"

namespace skerry::detail {

/// A repeated exchange between just the ranks that have something for each other. Lengths may
/// vary from round to round, and a round allocates nothing and involves no other rank.
class NeighborExchange {
 public:
  struct Arrival {
    int from;
    std::span<const std::byte> data;  ///< Valid until the next `start`.

    template <class T>
    std::span<const T> as() const {
      return {reinterpret_cast<const T*>(data.data()), data.size() / sizeof(T)};
    }
  };

  /// Collective. `most_items[r]` bounds one round's data for rank r; 0 means it is no neighbour.
  NeighborExchange(const Communicator& ranks, std::span<const std::size_t> most_items,
                   std::size_t item_bytes, std::size_t most_open = 2 * most_open_partners);

  /// The ranks that this one sends to, ascending.
  const std::vector<int>& targets() const { return targets_; }

  /// Starts sending `outgoing[i]` to `targets()[i]`. Both must stay until `finish` returns.
  void start(std::span<const std::span<const std::byte>> outgoing);

  /// Waits for the round to end, and returns what each rank that may send here has sent.
  std::span<const Arrival> finish();

 private:
  // The data for one target, or from one source.
  struct Transfer {
    int distance;  // Around the ring, from the sender.
    bool sends;
    std::size_t partner;
    std::vector<MPI_Request> requests{};
  };

  void receive_next(Transfer& transfer);
  void begin(Transfer& transfer);
  void end(Transfer& transfer);

  Communicator ranks_;
  std::size_t most_open_;
  std::vector<int> targets_;
  std::vector<Arrival> arrivals_;
  std::vector<Extent> slots_;  // Each source's part of the inbox.
  Buffer<std::byte> inbox_;
  std::vector<Transfer> transfers_;  // Nearest first.
  std::span<const std::span<const std::byte>> outgoing_;
};

}  // namespace skerry::detail
