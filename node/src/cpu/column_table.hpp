#pragma once

#include <algorithm>
#include <bit>
#include <span>
#include <vector>

#include "skerry/detail/submatrix.hpp"

namespace skerry::detail::cpu {

/// Makes sure of so many items, whose values do not matter.
template <class T>
T* room_for(std::vector<T>& items, std::size_t count) {
  if (items.size() < count) items.resize(2 * count);
  return items.data();
}

/// A hash table of the columns of one row, which numbers them as they come.
class ColumnTable {
 public:
  void clear(std::size_t most) {
    const std::size_t size = std::bit_ceil(std::max<std::size_t>(most, 2) * (most < 512 ? 4 : 2));
    std::fill_n(room_for(slots_, size), size, Slot{padding, 0});
    shift_ = 64 - std::countr_zero(size);
    mask_ = size - 1;
    count_ = 0;
  }

  void assign(std::span<const LocalIndex> columns) {
    clear(columns.size());
    for (const LocalIndex column : columns) insert(column);
  }

  /// True if it is new.
  bool insert(LocalIndex column) {
    Slot& slot = slots_[slot_of(column)];
    if (slot.column == column) return false;
    slot = {column, count_++};
    return true;
  }

  /// The number of columns, if it is absent.
  LocalIndex number_of(LocalIndex column) const {
    const Slot slot = slots_[slot_of(column)];
    return slot.column == column ? slot.number : count_;
  }

 private:
  struct Slot {
    LocalIndex column;
    LocalIndex number;
  };

  std::size_t slot_of(LocalIndex column) const {
    std::size_t at = column * std::uint64_t{0x9e3779b97f4a7c15} >> shift_;
    while (slots_[at].column != column && slots_[at].column != padding) at = (at + 1) & mask_;
    return at;
  }

  std::vector<Slot> slots_;
  int shift_ = 0;
  std::size_t mask_ = 0;
  LocalIndex count_ = 0;
};

}  // namespace skerry::detail::cpu
