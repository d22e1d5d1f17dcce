#pragma once

#include <cstddef>
#include <span>

#include "skerry/buffer.hpp"
#include "skerry/grid.hpp"
#include "skerry/partition.hpp"

namespace skerry {

/// Where each index lives: its owner, from a Partition, and its place in the owner's piece. It
/// never changes, so matrices and vectors share it, and those that do can be combined directly.
class Distribution {
 public:
  /// Each index's place is its position, as a caller's own row partition has it.
  Distribution(Grid grid, Partition partition);

  /// Each piece goes by falling degree; `degrees` is this rank's piece, by position. Indices of
  /// degree 0 come last and are idle: no entry may name them.
  Distribution(Grid grid, Partition partition, std::span<const LocalIndex> degrees);

  const Grid& grid() const { return grid_; }
  const Partition& partition() const { return partition_; }
  Index size() const { return partition_.size(); }
  bool is_reordered() const { return reordered_; }

  // These describe this rank's piece.
  std::size_t piece_size() const { return partition_.piece_size(grid_.world().rank()); }
  /// The places before the idle ones.
  std::size_t active_places() const { return active_places_; }
  LocalIndex place_of(LocalIndex position) const {
    return reordered_ ? places_[position] : position;
  }
  Index index_at(LocalIndex place) const {
    return partition_.index(grid_.world().rank(), reordered_ ? positions_[place] : place);
  }

 private:
  Grid grid_;
  Partition partition_;
  std::size_t active_places_;
  bool reordered_ = false;
  Buffer<LocalIndex> places_;
  Buffer<LocalIndex> positions_;
};

}  // namespace skerry
