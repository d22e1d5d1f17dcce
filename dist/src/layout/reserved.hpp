#pragma once

#include <vector>

#include "skerry/detail/pages.hpp"
#include "skerry/detail/parallel.hpp"

namespace skerry::detail {

/// An empty vector with room for `count` items. Getting its pages takes longer than filling them,
/// so all threads do that.
template <class T>
std::vector<T> reserved(int threads, std::size_t count) {
  constexpr std::size_t page = 4096;
  std::vector<T> room;
  room.reserve(count);
  const std::size_t bytes = count * sizeof(T);
  prefer_huge_pages(room.data(), bytes);
  parallel_chunks(threads, bytes, 512 * page, [&](std::size_t begin, std::size_t end) {
    for (; begin < end; begin += page) reinterpret_cast<volatile char*>(room.data())[begin] = 0;
  });
  return room;
}

/// The same with `count` copies of a value.
template <class T>
std::vector<T> filled(int threads, std::size_t count, const T& value = {}) {
  std::vector<T> items = reserved<T>(threads, count);
  items.assign(count, value);
  return items;
}

}  // namespace skerry::detail
