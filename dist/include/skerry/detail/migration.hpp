#pragma once

#include <optional>
#include <span>
#include <vector>

#include "skerry/buffer.hpp"
#include "skerry/communicator.hpp"
#include "skerry/partition.hpp"

namespace skerry::detail {

/// Indices that are *held* by ranks of any choice. Callers still see a Partition, into ranges as
/// long as the ranks' holdings, and an index's *owner* under that knows who holds it.
class Migration {
 public:
  struct Holder {
    int rank;
    LocalIndex position;  ///< Among the indices that it holds, ascending.
    LocalIndex place;
  };

  /// Collective. Each index is in one rank's `held`, which ascend. `places` are by position.
  Migration(Communicator ranks, const Partition& partition, Buffer<Index> held,
            std::span<const LocalIndex> places);

  Index index_at(LocalIndex position) const { return held_[position]; }
  std::optional<LocalIndex> position_of(Index index) const;
  /// Of the index that this rank owns at a position.
  Holder holder_of(LocalIndex position) const { return holders_[position]; }

  /// Collective. Replace values of the held indices by those of the owned ones, and the reverse.
  void to_owners(std::byte* by_position, std::size_t item_bytes) const;
  void to_holders(std::byte* by_position, std::size_t item_bytes) const;

 private:
  std::byte* transit_for(std::size_t item_bytes) const;

  Communicator ranks_;
  Buffer<Index> held_;
  std::vector<Extent> by_owner_;
  std::vector<Extent> by_holder_;
  Buffer<LocalIndex> arrivals_;  // For each owned index, where it lies among those by holder.
  Buffer<Holder> holders_;
  mutable Buffer<std::byte> transit_;
};

}  // namespace skerry::detail
