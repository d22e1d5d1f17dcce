#include "communication/gathered_exchange.hpp"

#include <algorithm>
#include <cstring>

#include "skerry/detail/arithmetic.hpp"
#include "skerry/detail/relay.hpp"

namespace skerry::detail {
namespace {

std::vector<std::size_t> one_for_each(const Communicator& ranks, int first, int stride, int count) {
  std::vector<std::size_t> items(to_size(ranks.size()));
  for (int i = 0; i < count; ++i) items[to_size(first + i * stride)] = 1;
  return items;
}

}  // namespace

int GatheredExchange::width_for(const Communicator& ranks,
                                std::span<const std::size_t> most_items) {
  const int width = relay_width(ranks);
  const auto partners = std::ranges::count_if(most_items, [](std::size_t n) { return n > 0; });
  return ranks.max(static_cast<int>(partners)) > 2 * (width + ranks.size() / width) ? width : 1;
}

GatheredExchange::Hop::Hop(const Communicator& ranks, int first, int stride, int count,
                           std::size_t most_gathered)
    : most_gathered_(most_gathered),
      count_(to_size(count)),
      letters_(to_size(ranks.size() / count)),
      neighbors_(ranks, one_for_each(ranks, first, stride, count), bundle_bytes_),
      outbox_(ranks.together([&] { return Buffer<std::byte>(count_ * bundle_bytes_); })) {}

void GatheredExchange::Hop::carry(std::vector<Letter>& letters) {
  std::byte* next = outbox_.data();
  for (std::size_t bundle = 0; bundle < count_; ++bundle) {
    const std::byte* start = next;
    for (std::size_t at = bundle; at < letters.size(); at += count_) {
      const auto [length, data] = letters[at];
      std::memcpy(std::exchange(next, next + sizeof length), &length, sizeof length);
      if (length <= most_gathered_) next = std::copy_n(data, length, next);
    }
    bundles_[bundle] = {start, next};
  }
  neighbors_.start(bundles_);
  Letter* letter = letters.data();
  for (const Arrival& bundle : neighbors_.finish()) {
    const std::byte* at = bundle.data.data();
    for (std::size_t k = 0; k < letters_; ++k, ++letter) {
      std::memcpy(&letter->length, at, sizeof letter->length);
      letter->data = at += sizeof letter->length;
      if (letter->length <= most_gathered_) at += letter->length;
    }
  }
}

GatheredExchange::GatheredExchange(const Communicator& ranks, int width,
                                   std::span<const std::size_t> most_items, std::size_t item_bytes,
                                   std::size_t most_gathered)
    : ranks_(ranks),
      most_gathered_(most_gathered),
      along_row_(ranks, ranks.rank() / width * width, 1, width, most_gathered),
      along_column_(ranks, ranks.rank() % width, width, ranks.size() / width, most_gathered),
      slots_(in_bytes(ranks.announce(Communicator::back_to_back(most_items)), item_bytes)),
      inbox_(ranks.together([&] { return Buffer<std::byte>(slots_.back().end()); })),
      sent_(most_items.size()) {
  for (int rank = 0; rank < ranks.size(); ++rank) {
    if (most_items[to_size(rank)] > 0) targets_.push_back(rank);
  }
}

std::span<const GatheredExchange::Arrival> GatheredExchange::exchange(
    std::span<const std::span<const std::byte>> outgoing) {
  for (std::size_t i = 0; i < targets_.size(); ++i)
    sent_[to_size(targets_[i])] = {outgoing[i].size(), outgoing[i].data()};
  // Each hop turns a coordinate of the receiver into the same one of the sender.
  received_ = sent_;
  along_row_.carry(received_);
  along_column_.carry(received_);

  arrivals_.clear();
  Transfers transfers(ranks_);
  for (int step = 0; step < ranks_.size(); ++step) {
    const int behind = (ranks_.rank() + ranks_.size() - step) % ranks_.size();
    const int ahead = (ranks_.rank() + step) % ranks_.size();
    auto [length, data] = received_[to_size(behind)];
    if (length > most_gathered_) {
      std::byte* slot = &inbox_[slots_[to_size(behind)].offset];
      transfers.receive(behind, {slot, length});
      data = slot;
    }
    if (length > 0) arrivals_.push_back({behind, {data, length}});
    if (const Letter letter = sent_[to_size(ahead)]; letter.length > most_gathered_)
      transfers.send(ahead, {letter.data, letter.length});
    transfers.pace();
  }
  transfers.wait();
  return arrivals_;
}

}  // namespace skerry::detail
