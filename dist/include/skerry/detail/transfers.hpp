#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "skerry/communicator.hpp"

namespace skerry::detail {

/// Leaves the list empty.
void wait_for_all(std::vector<MPI_Request>& requests);

/// Point-to-point transfers in flight, each split into messages within the communicator's limit.
/// Both ends must know a transfer's length; an empty one sends nothing.
class Transfers {
 public:
  explicit Transfers(const Communicator& ranks) : ranks_(ranks) {}

  void send(int to, std::span<const std::byte> data);
  void receive(int from, std::span<std::byte> data);
  void wait() { wait_for_all(requests_); }

 private:
  const Communicator& ranks_;
  std::vector<MPI_Request> requests_;
};

}  // namespace skerry::detail
