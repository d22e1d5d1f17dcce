#include "skerry/detail/neighbor_exchange.hpp"

#include <algorithm>

#include "skerry/detail/arithmetic.hpp"
#include "skerry/detail/transfers.hpp"

// The receiver does not know a round's length, so the data travels as messages of exactly the
// limit and then one shorter message, which may be empty.
namespace skerry::detail {
namespace {

constexpr int tag = 0;
constexpr std::size_t slot_alignment = 16;

}  // namespace

// On a communicator of its own, so that rounds of several exchanges can overlap.
NeighborExchange::NeighborExchange(const Communicator& ranks,
                                   std::span<const std::size_t> most_items, std::size_t item_bytes)
    : ranks_(ranks.split(0)) {
  const std::vector<Extent> incoming = ranks_.announce(Communicator::back_to_back(most_items));
  std::size_t inbox_bytes = 0;
  for (int rank = 0; rank < ranks_.size(); ++rank) {
    if (most_items[to_size(rank)] > 0) targets_.push_back(rank);
    if (const std::size_t bytes = incoming[to_size(rank)].count * item_bytes; bytes > 0) {
      arrivals_.push_back({rank, {}});
      slots_.push_back({inbox_bytes, bytes});
      inbox_bytes += round_up(bytes, slot_alignment);
    }
  }
  receives_.resize(arrivals_.size());
  inbox_ = ranks_.together([&] { return Buffer<std::byte>(inbox_bytes); });
}

void NeighborExchange::receive_next(std::size_t source) {
  const std::size_t done = arrivals_[source].data.size();
  const std::size_t room = std::min(ranks_.message_limit(), slots_[source].count - done);
  MPI_Irecv(inbox_.data() + slots_[source].offset + done, static_cast<int>(room), MPI_BYTE,
            arrivals_[source].from, tag, ranks_.handle(), &receives_[source]);
}

void NeighborExchange::start(std::span<const std::span<const std::byte>> outgoing) {
  for (std::size_t source = 0; source < arrivals_.size(); ++source) {
    arrivals_[source].data = {};
    receive_next(source);
  }
  const std::size_t limit = ranks_.message_limit();
  // Each rank starts with the one after it, so that none is flooded.
  const std::size_t first =
      to_size(std::ranges::upper_bound(targets_, ranks_.rank()) - targets_.begin());
  for (std::size_t step = 0; step < targets_.size(); ++step) {
    const std::size_t target = (first + step) % targets_.size();
    const std::span<const std::byte> data = outgoing[target];
    for (std::size_t done = 0; done <= data.size(); done += limit) {
      MPI_Isend(data.data() + done, static_cast<int>(std::min(limit, data.size() - done)), MPI_BYTE,
                targets_[target], tag, ranks_.handle(), &sends_.emplace_back());
      ++ranks_.traffic().messages;
    }
    ranks_.traffic().bytes += data.size();
  }
}

std::span<const NeighborExchange::Arrival> NeighborExchange::finish() {
  for (std::size_t source = 0; source < arrivals_.size(); ++source) {
    std::span<const std::byte>& data = arrivals_[source].data;
    while (true) {
      MPI_Status status;
      MPI_Wait(&receives_[source], &status);
      int length = 0;
      MPI_Get_count(&status, MPI_BYTE, &length);
      data = {inbox_.data() + slots_[source].offset, data.size() + to_size(length)};
      if (to_size(length) < ranks_.message_limit()) break;
      receive_next(source);
    }
  }
  wait_for_all(sends_);
  return arrivals_;
}

}  // namespace skerry::detail
