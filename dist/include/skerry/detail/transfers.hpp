#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "skerry/communicator.hpp"

namespace skerry::detail {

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
  /// Starts `Communicator::all_to_all` on items of any size.
  void all_to_all(const void* outgoing, std::span<const Extent> sent, void* incoming,
                  std::span<const Extent> received, std::size_t item_bytes);
  /// Lets MPI move them along, which it may do only within its calls.
  void nudge();
  void wait() { wait_for_all(requests_); }

 private:
  const Communicator& ranks_;
  std::vector<MPI_Request> requests_;
};

}  // namespace skerry::detail
