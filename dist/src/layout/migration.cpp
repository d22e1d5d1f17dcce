#include "skerry/detail/migration.hpp"

#include <algorithm>
#include <cstring>

#include "communication/transfers.hpp"
#include "skerry/detail/arithmetic.hpp"

namespace skerry::detail {
namespace {

// Calls `work(bytes)` with the usual sizes as constants, so that a copy is one instruction.
template <class Work>
void with_item_bytes(std::size_t bytes, Work&& work) {
  if (bytes == 4) return work(std::integral_constant<std::size_t, 4>());
  if (bytes == 8) return work(std::integral_constant<std::size_t, 8>());
  work(bytes);
}

}  // namespace

Migration::Migration(Communicator ranks, const Partition& partition, Buffer<Index> held,
                     std::span<const LocalIndex> places)
    : ranks_(std::move(ranks)), held_(std::move(held)) {
  std::vector<std::size_t> counts(to_size(ranks_.size()));
  for (const Index index : held_) ++counts[to_size(partition.owner(index))];
  by_owner_ = Communicator::back_to_back(counts);
  by_holder_ = ranks_.announce(by_owner_);

  Buffer<Index> arrived;
  ranks_.together([&] {
    arrived = Buffer<Index>(held_.size());
    arrivals_ = Buffer<LocalIndex>(held_.size());
    holders_ = Buffer<Holder>(held_.size());
  });
  ranks_.all_to_all(held_.data(), by_owner_, arrived.data(), by_holder_);
  for (LocalIndex i = 0; i < held_.size(); ++i) {
    arrivals_[partition.position(arrived[i], ranks_.rank())] = i;
    holders_[i] = {ranks_.rank(), i, places[i]};
  }
  to_owners(reinterpret_cast<std::byte*>(holders_.data()), sizeof(Holder));
}

std::optional<LocalIndex> Migration::position_of(Index index) const {
  const Index* found = std::ranges::lower_bound(held_, index);
  if (found == held_.end() || *found != index) return std::nullopt;
  return static_cast<LocalIndex>(found - held_.begin());
}

// All ranks have the same sizes of items in the same order, so they grow it together.
std::byte* Migration::transit_for(std::size_t item_bytes) const {
  const std::size_t bytes = (held_.size() + 1) * item_bytes;
  if (transit_.size() < bytes) transit_ = ranks_.together([&] { return Buffer<std::byte>(bytes); });
  return transit_.data();
}

void Migration::to_owners(std::byte* by_position, std::size_t item_bytes) const {
  std::byte* transit = transit_for(item_bytes);
  ranks_.all_to_all(by_position, in_bytes(by_owner_, item_bytes), transit,
                    in_bytes(by_holder_, item_bytes));
  with_item_bytes(item_bytes, [&](auto bytes) {
    for (std::size_t i = 0; i < arrivals_.size(); ++i)
      std::memcpy(by_position + i * bytes, transit + arrivals_[i] * bytes, bytes);
  });
}

void Migration::to_holders(std::byte* by_position, std::size_t item_bytes) const {
  std::byte* transit = transit_for(item_bytes);
  with_item_bytes(item_bytes, [&](auto bytes) {
    for (std::size_t i = 0; i < arrivals_.size(); ++i)
      std::memcpy(transit + arrivals_[i] * bytes, by_position + i * bytes, bytes);
  });
  ranks_.all_to_all(transit, in_bytes(by_holder_, item_bytes), by_position,
                    in_bytes(by_owner_, item_bytes));
}

}  // namespace skerry::detail
