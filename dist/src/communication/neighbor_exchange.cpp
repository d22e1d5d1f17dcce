#include "communication/neighbor_exchange.hpp"

#include <algorithm>

#include "skerry/detail/arithmetic.hpp"

// The receiver does not know a round's length, so the data travels as messages of exactly the
// limit and then one shorter message, which may be empty.
namespace skerry::detail {
namespace {

constexpr int neighbor_tag = 0;
constexpr std::size_t slot_alignment = 16;

}  // namespace

// On a communicator of its own, so that rounds of several exchanges can overlap.
NeighborExchange::NeighborExchange(const Communicator& ranks,
                                   std::span<const std::size_t> most_items, std::size_t item_bytes,
                                   std::size_t most_open)
    : ranks_(ranks.split(0)), most_open_(most_open) {
  const std::vector<Extent> incoming = ranks_.announce(Communicator::back_to_back(most_items));
  std::size_t inbox_bytes = 0;
  for (int rank = 0; rank < ranks_.size(); ++rank) {
    const int ahead = (rank + ranks_.size() - ranks_.rank()) % ranks_.size();
    if (most_items[to_size(rank)] > 0) {
      transfers_.push_back({ahead, true, targets_.size()});
      targets_.push_back(rank);
    }
    if (const std::size_t bytes = incoming[to_size(rank)].count * item_bytes; bytes > 0) {
      transfers_.push_back({(ranks_.size() - ahead) % ranks_.size(), false, arrivals_.size()});
      arrivals_.push_back({rank, {}});
      slots_.push_back({inbox_bytes, bytes});
      inbox_bytes += round_up(bytes, slot_alignment);
    }
  }
  // A send can wait for the receiver's next request, so of two at one distance it comes second.
  std::ranges::sort(transfers_, {},
                    [](const Transfer& t) { return std::pair(t.distance, t.sends); });
  inbox_ = ranks_.together([&] { return Buffer<std::byte>(inbox_bytes); });
}

void NeighborExchange::receive_next(Transfer& transfer) {
  const Arrival& arrival = arrivals_[transfer.partner];
  const Extent slot = slots_[transfer.partner];
  const std::size_t done = arrival.data.size();
  const std::size_t room = std::min(ranks_.message_limit(), slot.count - done);
  transfer.requests.resize(1);
  MPI_Irecv(inbox_.data() + slot.offset + done, static_cast<int>(room), MPI_BYTE, arrival.from,
            neighbor_tag, ranks_.handle(), transfer.requests.data());
}

void NeighborExchange::begin(Transfer& transfer) {
  if (!transfer.sends) {
    arrivals_[transfer.partner].data = {};
    return receive_next(transfer);
  }
  const std::size_t limit = ranks_.message_limit();
  const std::span<const std::byte> data = outgoing_[transfer.partner];
  for (std::size_t done = 0; done <= data.size(); done += limit) {
    MPI_Isend(data.data() + done, static_cast<int>(std::min(limit, data.size() - done)), MPI_BYTE,
              targets_[transfer.partner], neighbor_tag, ranks_.handle(),
              &transfer.requests.emplace_back());
    ++ranks_.traffic().messages;
  }
  ranks_.traffic().bytes += data.size();
}

void NeighborExchange::end(Transfer& transfer) {
  if (transfer.sends) return wait_for_all(transfer.requests);
  std::span<const std::byte>& data = arrivals_[transfer.partner].data;
  while (true) {
    MPI_Status status;
    MPI_Wait(transfer.requests.data(), &status);
    int length = 0;
    MPI_Get_count(&status, MPI_BYTE, &length);
    data = {inbox_.data() + slots_[transfer.partner].offset, data.size() + to_size(length)};
    if (to_size(length) < ranks_.message_limit()) return;
    receive_next(transfer);
  }
}

void NeighborExchange::start(std::span<const std::span<const std::byte>> outgoing) {
  outgoing_ = outgoing;
  for (std::size_t i = 0; i < std::min(most_open_, transfers_.size()); ++i) begin(transfers_[i]);
}

std::span<const NeighborExchange::Arrival> NeighborExchange::finish() {
  for (std::size_t i = 0; i < transfers_.size(); ++i) {
    end(transfers_[i]);
    if (i + most_open_ < transfers_.size()) begin(transfers_[i + most_open_]);
  }
  return arrivals_;
}

}  // namespace skerry::detail
