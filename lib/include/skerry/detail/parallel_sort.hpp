#pragma once

#include <algorithm>
#include <bit>
#include <functional>
#include <span>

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

}  // namespace skerry::detail
