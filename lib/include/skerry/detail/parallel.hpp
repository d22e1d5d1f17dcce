#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>

#include "skerry/detail/arithmetic.hpp"
#include "skerry/function_ref.hpp"

namespace skerry::detail {

/// Calls `work(member, size)` on each thread of a team, all at once. OpenMP may grant a smaller
/// `size` than `threads`. The work must not throw, nor meet at a barrier of OpenMP's.
void parallel_team(int threads, FunctionRef<void(std::size_t, std::size_t)> work);

/// Calls `task(t)` for each t < count, handing them out in order to at most `threads` threads.
/// If there is a thread for each, task t always runs on thread t, where its data may be cached.
/// One task or one thread starts no team. The exception of the lowest failed task is rethrown.
void parallel_tasks(int threads, std::size_t count, FunctionRef<void(std::size_t)> task);

/// Calls `task(lane, t)` for each t < count, handing them out in order to `lanes` of the threads.
/// A lane runs one task at a time, so its number can pick the scratch space for them.
template <class Task>
void parallel_lanes(int threads, std::size_t lanes, std::size_t count, Task&& task) {
  std::atomic<std::size_t> handed_out = 0;
  parallel_tasks(threads, lanes, [&](std::size_t lane) {
    for (std::size_t t = handed_out++; t < count; t = handed_out++) task(lane, t);
  });
}

/// Calls `body(begin, end)` on consecutive chunks of [0, count), each at most `chunk` long.
template <class Body>
void parallel_chunks(int threads, std::size_t count, std::size_t chunk, Body&& body) {
  parallel_tasks(threads, divide_up(count, chunk),
                 [&](std::size_t t) { body(t * chunk, std::min(count, (t + 1) * chunk)); });
}

/// Calls `body(part, begin, end)` on `parts` even shares of [0, count), a thread to each.
template <class Body>
void parallel_shares(int parts, std::size_t count, Body&& body) {
  parallel_tasks(parts, to_size(parts), [&](std::size_t t) {
    const int part = static_cast<int>(t);
    body(t, share_start(count, part, parts), share_start(count, part + 1, parts));
  });
}

/// How many of `threads` are worth starting for `count` cheap items.
inline int threads_for(std::size_t count, int threads) {
  constexpr std::size_t items_per_thread = 1 << 13;
  return static_cast<int>(std::clamp<std::size_t>(count / items_per_thread, 1, to_size(threads)));
}

/// Calls `body(i)` for each i < count, where every call is about equally cheap.
template <class Body>
void parallel_for(int threads, std::size_t count, Body&& body) {
  parallel_shares(threads_for(count, threads), count,
                  [&](std::size_t, std::size_t begin, std::size_t end) {
                    for (std::size_t i = begin; i < end; ++i) body(i);
                  });
}

/// Replaces each number by the sum up to it.
void parallel_partial_sum(int threads, std::span<std::uint32_t> numbers);

/// Copies a stretch of bytes with as many threads as it can feed.
void parallel_copy(int threads, std::span<const std::byte> from, void* to);

}  // namespace skerry::detail
