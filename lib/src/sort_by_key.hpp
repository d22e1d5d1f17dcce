#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "skerry/detail/arithmetic.hpp"

namespace skerry::detail {

/// Stably sorts items by a `key` below 2^key_bits, using `scratch` as it needs to.
template <class Item>
void sort_by_key(std::span<Item> items, int key_bits, std::vector<Item>& scratch) {
  constexpr std::size_t short_run = 40;
  constexpr std::size_t long_run = 1500;
  constexpr int widest_digit = 12;

  if (items.size() <= short_run) {
    // Counting the smaller keys has no branch to mispredict, and compiles to vector code.
    std::array<Item, short_run> copy;
    std::copy(items.begin(), items.end(), copy.begin());
    for (std::size_t i = 0; i < items.size(); ++i) {
      std::uint32_t place = 0;
      for (std::size_t j = 0; j < i; ++j) place += copy[j].key <= copy[i].key;
      for (std::size_t j = i + 1; j < items.size(); ++j) place += copy[j].key < copy[i].key;
      items[place] = copy[i];
    }
    return;
  }

  const int widest = items.size() < long_run ? 8 : widest_digit;
  const int passes = divide_up(key_bits, widest);
  const int digit_bits = divide_up(key_bits, passes);
  const std::uint32_t digits = 1U << digit_bits;
  if (scratch.size() < items.size()) scratch.resize(items.size());
  std::span<Item> from = items;
  std::span<Item> to(scratch.data(), items.size());
  std::array<std::uint32_t, 1U << widest_digit> next;
  for (int shift = 0; shift < key_bits; shift += digit_bits) {
    std::fill_n(next.begin(), digits, 0);
    for (const Item& item : from) ++next[item.key >> shift & (digits - 1)];
    std::uint32_t total = 0;
    for (std::uint32_t digit = 0; digit < digits; ++digit) {
      total += std::exchange(next[digit], total);
    }
    for (const Item& item : from) to[next[item.key >> shift & (digits - 1)]++] = item;
    std::swap(from, to);
  }
  if (from.data() != items.data()) std::copy(from.begin(), from.end(), items.begin());
}

}  // namespace skerry::detail
