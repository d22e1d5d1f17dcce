#pragma once

#include <bit>

#include "merger.hpp"
#include "sort_by_key.hpp"

namespace skerry::detail {

/// Some consecutive rows, sorted and merged. An object serves one band after another.
template <class T>
class SortedBand {
 public:
  SortedBand(const Axis& columns, Repeats repeats)
      : columns_(columns),
        piece_bits_(static_cast<int>(std::bit_width(to_size(columns.pieces - 1)))),
        merger_(repeats) {}

  /// `for_each_entry(visit)` is called twice.
  template <class ForEachEntry>
  void collect(LocalIndex first_row, LocalIndex rows, ForEachEntry&& for_each_entry) {
    first_row_ = first_row;
    ends_.assign(rows, 0);
    std::size_t* ends = ends_.data();
    for_each_entry([=](const BlockEntry<T>& entry) { ++ends[entry.row - first_row]; });
    std::size_t total = 0;
    for (std::size_t& end : ends_) total += std::exchange(end, total);
    if (items_.size() < total || items_.size() > std::max<std::size_t>(4 * total, 1 << 18))
      items_ = Buffer<Item>(total + total / 8);
    Item* items = items_.data();
    for_each_entry([=, axis = columns_, piece_bits = piece_bits_](const BlockEntry<T>& entry) {
      const LocalIndex key =
          axis.place_of(entry.column) << piece_bits | axis.piece_of(entry.column);
      items[ends[entry.row - first_row]++] = {key, entry.value};
    });
  }

  /// Calls `has_entries(row)` for those that do.
  template <class HasEntries>
  void sort_and_merge(HasEntries&& has_entries) {
    lengths_.clear();
    Item* kept = items_.data();
    std::size_t begin = 0;
    for (LocalIndex number = 0; number < ends_.size(); begin = ends_[number++]) {
      if (ends_[number] == begin) continue;
      const LocalIndex row = first_row_ + number;
      const std::span<Item> items(&items_[begin], ends_[number] - begin);
      sort_by_key(items, columns_.shift + piece_bits_, scratch_);
      Item* const first = kept++;
      LocalIndex last_key = (*first = items.front()).key;
      for (const Item item : items.subspan(1)) {
        const bool is_new = item.key != std::exchange(last_key, item.key);
        if (has_values<T> && !is_new)
          merger_.merge(kept[-1].value, item.value, row, static_cast<LocalIndex>(kept - 1 - first));
        *kept = item;
        kept += is_new;
      }
      lengths_.push_back(static_cast<LocalIndex>(kept - first));
      has_entries(row);
    }
    kept_ = to_size(kept - items_.data());
    surplus_ = merger_.take_surplus();
  }

  std::size_t rows() const { return lengths_.size(); }
  std::size_t entries() const { return kept_; }
  const std::vector<Surplus>& surplus() const { return surplus_; }

  void write(LocalIndex* lengths, LocalIndex* columns, T* values) const {
    std::ranges::copy(lengths_, lengths);
    const int piece_bits = piece_bits_;
    const int shift = columns_.shift;
    for (const Item& item : std::span(items_.data(), kept_)) {
      *columns++ = (item.key & ((1U << piece_bits) - 1)) << shift | item.key >> piece_bits;
      if constexpr (has_values<T>) *values++ = item.value;
    }
  }

 private:
  // Keys order the columns by place, and then by piece.
  struct Item {
    LocalIndex key;
    [[no_unique_address]] T value;
  };

  Axis columns_;
  int piece_bits_;
  Merger<T> merger_;
  LocalIndex first_row_ = 0;
  std::vector<std::size_t> ends_;
  Buffer<Item> items_;
  std::vector<Item> scratch_;
  std::vector<LocalIndex> lengths_;
  std::vector<Surplus> surplus_;
  std::size_t kept_ = 0;
};

}  // namespace skerry::detail
