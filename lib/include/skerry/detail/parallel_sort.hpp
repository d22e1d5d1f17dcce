#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <functional>
#include <span>
#include <vector>

#include "skerry/buffer.hpp"
#include "skerry/detail/parallel.hpp"

namespace skerry::detail {

/// Sorts in place: halves the items at their median until each thread has a part to itself.
template <class T, class Less = std::less<>>
void parallel_sort(int threads, std::span<T> items, Less less = {}) {
  const std::size_t parts = std::bit_ceil(to_size(threads_for(items.size(), threads)));
  const auto start = [&](std::size_t part) {
    return items.data() +
           share_start(items.size(), static_cast<int>(part), static_cast<int>(parts));
  };
  for (std::size_t width = parts; width > 1; width /= 2) {
    parallel_tasks(threads, parts / width, [&](std::size_t t) {
      std::nth_element(start(t * width), start(t * width + width / 2), start((t + 1) * width),
                       less);
    });
  }
  parallel_tasks(threads, parts, [&](std::size_t t) { std::sort(start(t), start(t + 1), less); });
}

/// Joins some parts, of which there is at least one, and sorts them stably by a key of 64 bits. It
/// takes a pass for each 11 of the bits in which keys differ.
template <class T, class KeyOf>
Buffer<T> radix_sorted(int threads, std::vector<Buffer<T>> parts, KeyOf key_of) {
  constexpr int digit_bits = 11;
  constexpr std::size_t digits = std::size_t{1} << digit_bits;
  std::vector<std::span<const T>> from(parts.begin(), parts.end());
  std::size_t count = 0;
  for (const auto part : from) count += part.size();
  std::atomic<std::uint64_t> ones = 0;
  std::atomic<std::uint64_t> zeros = 0;
  parallel_tasks(threads, from.size(), [&](std::size_t t) {
    std::array<std::uint64_t, 2> seen{};
    for (const T& item : from[t]) seen = {seen[0] | key_of(item), seen[1] | ~key_of(item)};
    ones |= seen[0];
    zeros |= seen[1];
  });
  std::uint64_t left = (ones & zeros) != 0 ? ones & zeros : 1;
  std::array<Buffer<T>, 2> sides{Buffer<T>(count), Buffer<T>()};
  std::vector<std::array<std::size_t, digits>> next(from.size());
  while (true) {
    const int shift = std::countr_zero(left);
    const auto digit_of = [&](const T& item) { return key_of(item) >> shift & (digits - 1); };
    parallel_tasks(threads, from.size(), [&](std::size_t t) {
      next[t].fill(0);
      for (const T& item : from[t]) ++next[t][digit_of(item)];
    });
    std::size_t done = 0;
    for (std::size_t digit = 0; digit < digits; ++digit) {
      for (auto& own : next) done += std::exchange(own[digit], done);
    }
    parallel_tasks(threads, from.size(), [&](std::size_t t) {
      T* const to = sides[0].data();
      for (const T& item : from[t]) to[next[t][digit_of(item)]++] = item;
    });
    if ((left &= ~((digits - 1) << shift)) == 0) return std::move(sides[0]);
    parts.clear();
    if (sides[1].empty()) sides[1] = Buffer<T>(count);
    std::swap(sides[0], sides[1]);
    for (std::size_t t = 0; t < from.size(); ++t)
      from[t] = {&sides[1][count * t / from.size()], &sides[1][count * (t + 1) / from.size()]};
  }
}

}  // namespace skerry::detail
