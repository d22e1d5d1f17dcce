#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <queue>
#include <span>
#include <utility>
#include <vector>

#include "skerry/detail/bitmap.hpp"

namespace skerry::detail {

/// Items in numbered buckets, of which the lowest is emptied first. The next few lie in a ring, and
/// the rest in a heap, so that numbers far apart cost neither time nor memory.
template <class Item>
class Buckets {
 public:
  using Number = std::int64_t;
  static constexpr Number none = std::numeric_limits<Number>::max();
  static constexpr Number most_rewound = 1024;

  void clear() {
    std::vector<Item> dropped;
    for (Number number = first(); number != none; number = first()) take(number, dropped);
    current_ = 0;
  }

  /// Its number must not be below the last that was taken.
  [[gnu::always_inline, gnu::flatten]] void add(Number number, Item item) {
    std::vector<Item>& bucket = ring_[slot_of(number)];
    if (number - current_ >= reach || bucket.size() == bucket.capacity()) [[unlikely]]
      return add_slowly(number, item);
    bucket.push_back(item);
  }

  Number first() const {
    const Number farther = far_.empty() ? none : far_.top().number;
    for (Number number = current_; filled_slots_ > 0 && number < current_ + Number{ring_size};) {
      const std::size_t slot = slot_of(number);
      const Word ahead = filled_[slot / word_bits] >> slot % word_bits;
      if (ahead != 0) return std::min(farther, number + std::countr_zero(ahead));
      number += static_cast<Number>(word_bits - slot % word_bits);
    }
    return farther;
  }

  /// An item of the `first` bucket.
  const Item& any_of(Number number) const {
    return !far_.empty() && far_.top().number == number ? far_.top().item
                                                        : ring_[slot_of(number)].front();
  }

  /// A bucket, if it is one of the next few.
  std::span<const Item> near(Number number) const {
    if (number - current_ >= reach) return {};
    return ring_[slot_of(number)];
  }

  /// What has been added to the bucket that was last taken.
  const std::vector<Item>& refill() const { return ring_[slot_of(current_)]; }

  /// Replaces `items` by a bucket, below which there must be none.
  void take(Number number, std::vector<Item>& items) {
    current_ = number;
    items.clear();
    if (const std::size_t slot = slot_of(number); !ring_[slot].empty()) {
      spare_.push_back(std::exchange(items, std::exchange(ring_[slot], {})));
      filled_[slot / word_bits] &= ~bit_of(slot);
      --filled_slots_;
    }
    for (; !far_.empty() && far_.top().number == number; far_.pop())
      items.push_back(far_.top().item);
  }

  /// Lets buckets be added to again, down to `most_rewound` below the highest that was taken.
  void rewind(Number number) { current_ = number; }

 private:
  static constexpr std::size_t ring_size = 4096;
  static constexpr Number reach = Number{ring_size} - most_rewound;

  struct Far {
    Number number;
    Item item;

    bool operator<(const Far& other) const { return number > other.number; }
  };

  static std::size_t slot_of(Number number) { return static_cast<std::size_t>(number) % ring_size; }

  // An empty bucket has no room.
  [[gnu::noinline]] void add_slowly(Number number, Item item) {
    if (number - current_ >= reach) return far_.push({number, item});
    std::vector<Item>& bucket = ring_[slot_of(number)];
    if (bucket.empty()) open(slot_of(number));
    bucket.push_back(item);
  }

  // The memory of an emptied bucket is still in the cache.
  void open(std::size_t slot) {
    set_bit(filled_.data(), slot);
    ++filled_slots_;
    if (spare_.empty()) return;
    ring_[slot] = std::move(spare_.back());
    spare_.pop_back();
  }

  Number current_ = 0;
  std::size_t filled_slots_ = 0;
  std::vector<std::vector<Item>> ring_{ring_size};
  std::array<Word, ring_size / word_bits> filled_{};
  std::vector<std::vector<Item>> spare_;
  std::priority_queue<Far> far_;
};

}  // namespace skerry::detail
