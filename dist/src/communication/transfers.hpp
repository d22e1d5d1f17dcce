#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "skerry/communicator.hpp"

namespace skerry::detail {

/// MPI searches its lists of open requests, so a rank that has many partners talks to this many at
/// a time. It goes round the ring, sending ahead and receiving from behind. No such wait can last:
/// the nearest transfer that is open anywhere has been started at both ends.
inline constexpr std::size_t most_open_partners = 16;

std::vector<Extent> in_bytes(std::span<const Extent> parts, std::size_t item_bytes);

/// Leaves the list empty.
void wait_for_all(std::vector<MPI_Request>& requests);

/// Point-to-point transfers in flight, each split into messages within the communicator's limit.
/// Both ends must know a transfer's length; an empty one sends nothing.
class Transfers {
 public:
  explicit Transfers(const Communicator& ranks) : ranks_(ranks) {}

  void send(int to, std::span<const std::byte> data);
  void receive(int from, std::span<std::byte> data);
  /// Between the steps of a ring, waits until few transfers are open.
  void pace();
  /// Starts `Communicator::all_to_all` on items of any size. If it is `paced`, it ends most of it.
  void all_to_all(const void* outgoing, std::span<const Extent> sent, void* incoming,
                  std::span<const Extent> received, std::size_t item_bytes, bool paced = false);
  /// Lets MPI move them along, which it may do only within its calls.
  void nudge();
  void wait() {
    wait_for_all(requests_);
    ended_ = 0;
  }

 private:
  const Communicator& ranks_;
  std::vector<MPI_Request> requests_;
  std::size_t ended_ = 0;
};

}  // namespace skerry::detail
