#include "skerry/detail/transfers.hpp"

#include <algorithm>

namespace skerry::detail {
namespace {

constexpr int tag = 1;

template <class Byte, class Post>
void for_each_message(std::span<Byte> data, std::size_t limit, Post&& post) {
  for (std::size_t done = 0; done < data.size(); done += limit) {
    post(data.data() + done, static_cast<int>(std::min(limit, data.size() - done)));
  }
}

}  // namespace

void Transfers::send(int to, std::span<const std::byte> data) {
  for_each_message(data, ranks_.message_limit(), [&](const std::byte* start, int length) {
    MPI_Isend(start, length, MPI_BYTE, to, tag, ranks_.handle(), &requests_.emplace_back());
    ++ranks_.traffic().messages;
  });
  ranks_.traffic().bytes += data.size();
}

void Transfers::receive(int from, std::span<std::byte> data) {
  for_each_message(data, ranks_.message_limit(), [&](std::byte* start, int length) {
    MPI_Irecv(start, length, MPI_BYTE, from, tag, ranks_.handle(), &requests_.emplace_back());
  });
}

// All make progress while one is waited for. SimGrid's MPI_Waitall would take quadratic time.
void wait_for_all(std::vector<MPI_Request>& requests) {
  for (MPI_Request& request : requests) MPI_Wait(&request, MPI_STATUS_IGNORE);
  requests.clear();
}

}  // namespace skerry::detail
