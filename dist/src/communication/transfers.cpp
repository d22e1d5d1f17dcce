#include "communication/transfers.hpp"

#include <algorithm>

#include "skerry/detail/arithmetic.hpp"

namespace skerry::detail {
namespace {

constexpr int transfer_tag = 1;

template <class Byte, class Post>
void for_each_message(std::span<Byte> data, std::size_t limit, Post&& post) {
  for (std::size_t done = 0; done < data.size(); done += limit) {
    post(data.data() + done, static_cast<int>(std::min(limit, data.size() - done)));
  }
}

}  // namespace

void Transfers::send(int to, std::span<const std::byte> data) {
  for_each_message(data, ranks_.message_limit(), [&](const std::byte* start, int length) {
    MPI_Isend(start, length, MPI_BYTE, to, transfer_tag, ranks_.handle(),
              &requests_.emplace_back());
    ++ranks_.traffic().messages;
  });
  ranks_.traffic().bytes += data.size();
}

void Transfers::receive(int from, std::span<std::byte> data) {
  for_each_message(data, ranks_.message_limit(), [&](std::byte* start, int length) {
    MPI_Irecv(start, length, MPI_BYTE, from, transfer_tag, ranks_.handle(),
              &requests_.emplace_back());
  });
}

void Transfers::pace() {
  while (requests_.size() - ended_ > 2 * most_open_partners)
    MPI_Wait(&requests_[ended_++], MPI_STATUS_IGNORE);
}

void Transfers::all_to_all(const void* outgoing, std::span<const Extent> sent, void* incoming,
                           std::span<const Extent> received, std::size_t item_bytes, bool paced) {
  const auto part_of = [&](auto* items, std::span<const Extent> parts, int rank) {
    const Extent part = parts[to_size(rank)];
    return std::span(items + part.offset * item_bytes, part.count * item_bytes);
  };
  const auto* from = static_cast<const std::byte*>(outgoing);
  auto* to = static_cast<std::byte*>(incoming);
  const int own = ranks_.rank();
  const int size = ranks_.size();
  // Each rank starts with a different partner, so that none is flooded.
  for (int step = 1; step < size; ++step) {
    const int behind = (own + size - step) % size;
    const int ahead = (own + step) % size;
    receive(behind, part_of(to, received, behind));
    send(ahead, part_of(from, sent, ahead));
    if (paced) pace();
  }
  std::ranges::copy(part_of(from, sent, own), part_of(to, received, own).begin());
}

void Transfers::nudge() {
#ifdef SMPI_H
  return;  // SimGrid moves them by itself, and each test would make all its later calls slower.
#endif
  int done = 1;
  for (std::size_t i = 0; i < requests_.size() && done != 0; ++i) {
    if (requests_[i] != MPI_REQUEST_NULL) MPI_Test(&requests_[i], &done, MPI_STATUS_IGNORE);
  }
}

std::vector<Extent> in_bytes(std::span<const Extent> parts, std::size_t item_bytes) {
  std::vector<Extent> scaled(parts.begin(), parts.end());
  for (Extent& part : scaled) part = {part.offset * item_bytes, part.count * item_bytes};
  return scaled;
}

// All make progress while one is waited for. SimGrid's MPI_Waitall would take quadratic time.
void wait_for_all(std::vector<MPI_Request>& requests) {
  for (MPI_Request& request : requests) MPI_Wait(&request, MPI_STATUS_IGNORE);
  requests.clear();
}

}  // namespace skerry::detail
