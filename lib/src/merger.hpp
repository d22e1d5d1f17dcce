#pragma once

#include <type_traits>

#include "skerry/detail/block_builder.hpp"
#include "skerry/detail/exact_sum.hpp"

namespace skerry::detail {

template <class T>
constexpr bool has_values = !std::is_same_v<T, NoValue>;

/// Merges the values of repeated entries, which come in the order of the block.
template <class T>
class Merger {
 public:
  explicit Merger(Repeats repeats) : repeats_(repeats) {}

  /// Into the entry that is `at` some place within its row.
  void merge(T& kept, T value, LocalIndex row, LocalIndex at) {
    if constexpr (std::is_same_v<T, double>) {
      if (repeats_ == Repeats::keep_lightest) set_aside({row, at, std::max(kept, value)});
    }
    if constexpr (has_values<T>) {
      if (repeats_ == Repeats::add) carries_.note(std::size_t{row} << 32 | at, kept, value);
      kept = merged(kept, value, repeats_);
    }
  }

  /// Of all merges since the last call. Throws an Error if a sum has overflowed.
  std::vector<Surplus> take_surplus() {
    std::exchange(carries_, {}).require_none();
    return std::exchange(surplus_, {});
  }

 private:
  void set_aside(const Surplus& more) {
    Surplus* last = surplus_.empty() ? nullptr : &surplus_.back();
    if (last != nullptr && last->row == more.row && last->at == more.at &&
        std::isfinite(last->value + more.value)) {
      last->value += more.value;
    } else {
      surplus_.push_back(more);
    }
  }

  Repeats repeats_;
  std::vector<Surplus> surplus_;
  Carries carries_;
};

}  // namespace skerry::detail
