#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "skerry/buffer.hpp"
#include "skerry/detail/migration.hpp"
#include "skerry/grid.hpp"
#include "skerry/partition.hpp"

namespace skerry {

/// Where each index lives: its owner, from a Partition, and its place in the owner's piece. It
/// never changes, so matrices and vectors share it, and those that do can be combined directly.
/// A call communicates only where it says so.
class Distribution {
 public:
  /// Each index's place is its position, as a caller's own row partition has it. Throws an Error
  /// unless there is a piece for each rank.
  Distribution(Grid grid, Partition partition);

  /// Collective. The caller's own partition and order: this rank has `count` consecutive indices,
  /// which follow those of the rank before it. More than 2^31 are an Error.
  static std::shared_ptr<const Distribution> of_pieces(const Grid& grid, std::size_t count);

  /// Whether vectors on the two can be combined directly.
  bool is_like(const Distribution& other) const {
    return this == &other || (!reordered_ && !other.reordered_ && partition_ == other.partition_ &&
                              grid_.is_like(other.grid_));
  }

  const Grid& grid() const { return grid_; }
  const Partition& partition() const { return partition_; }
  Index size() const { return partition_.size(); }
  /// Whether places may differ from positions.
  bool is_reordered() const { return reordered_; }

  /// Of this rank's piece.
  std::size_t piece_size() const { return partition_.piece_size(grid_.world().rank()); }

  // For the layouts and the operations; not promised. If one rank reorders its piece, all must.

  /// Each piece goes by falling degree; `degrees` is this rank's piece, by position. Indices of
  /// degree 0 come last and are idle: no entry may name them.
  Distribution(Grid grid, Partition partition, std::span<const LocalIndex> degrees);

  /// `positions` lists all of this rank's piece, in the order of its places.
  static Distribution in_order(Grid grid, Partition partition, Buffer<LocalIndex> positions);

  /// Collective. The same for a piece of any `indices`, which ascend. All that follows is then
  /// about the indices that a rank holds, and not those that it owns.
  static Distribution holding(Grid grid, Buffer<Index> indices, Buffer<LocalIndex> positions);

  /// Null if each rank holds the indices that it owns.
  const detail::Migration* migration() const { return migration_.get(); }
  /// The position of an index, if this rank holds it.
  std::optional<LocalIndex> find(Index index) const;
  /// Collective. The rank that holds an index that all name.
  int holder_of(Index index) const;

  /// The places before the idle ones.
  std::size_t active_places() const { return active_places_; }
  LocalIndex place_of(LocalIndex position) const {
    return reordered_ ? places_[position] : position;
  }
  /// All of those, unless they are the positions.
  std::span<const LocalIndex> places() const { return places_; }
  LocalIndex position_at(LocalIndex place) const { return reordered_ ? positions_[place] : place; }
  Index index_at(LocalIndex place) const {
    if (migration_) return migration_->index_at(position_at(place));
    return partition_.index(rank_, position_at(place));
  }

 private:
  Grid grid_;
  int rank_ = grid_.world().rank();
  Partition partition_;
  std::size_t active_places_;
  bool reordered_ = false;
  Buffer<LocalIndex> places_;
  Buffer<LocalIndex> positions_;
  std::unique_ptr<const detail::Migration> migration_;
};

using SharedDistribution = std::shared_ptr<const Distribution>;

}  // namespace skerry
