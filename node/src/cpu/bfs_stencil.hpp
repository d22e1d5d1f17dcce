#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "cpu/bfs_recorder.hpp"
#include "skerry/detail/parallel.hpp"
#include "skerry/detail/prefetch.hpp"

namespace skerry::detail::cpu {

/// Moves `frontier` along one step of the stencil, and writes the vertices found to `found`.
/// Returns how many, and adds to the edges `examined`. No two vertices
/// reach the same one, so a parent alone can mark a vertex as visited, with no atomics.
template <class Label>
LocalIndex take_step(const Search<Label>& search, std::span<const LocalIndex> frontier,
                     std::size_t number, std::int32_t depth, LocalIndex* found,
                     std::uint64_t& examined) {
  const std::uint32_t* masks = search.graph.stencil->masks.data();
  const auto step = static_cast<LocalIndex>(search.graph.stencil->steps[number]);
  Label* parents = search.parents;
  std::int32_t* levels = search.levels;
  LocalIndex count = 0;
  std::uint64_t edges = 0;
  for (const LocalIndex source : frontier) {
    if ((masks[source] >> number & 1) == 0) continue;
    ++edges;
    const LocalIndex target = source + step;
    if (parents[target] != unreached) continue;
    parents[target] = static_cast<Label>(source);
    if (levels != nullptr) levels[target] = depth;
    found[count++] = target;
    // The wave tends to go on the same way, and the next level would wait for each new line.
    const std::ptrdiff_t beyond = std::ptrdiff_t{target} + static_cast<std::int32_t>(step);
    prefetch(masks + target);
    prefetch(parents + beyond);
    if (levels != nullptr) prefetch(levels + beyond);
  }
  examined += edges;
  return count;
}

/// One level of a lockstep search on a stencil.
template <class Label>
void advance_by_stencil(const Search<Label>& search, std::span<const LocalIndex> frontier,
                        std::int32_t depth, int threads) {
  const std::size_t steps = search.graph.stencil->steps.size();
  BfsCounters& counters = search.counters;
  if (threads == 1) {
    // A short stretch takes all its steps while its neighbourhood is in the cache.
    constexpr std::size_t stretch = 64;
    for (std::size_t first = 0; first < frontier.size(); first += stretch) {
      const auto part = frontier.subspan(first, std::min(stretch, frontier.size() - first));
      for (std::size_t number = 0; number < steps; ++number) {
        counters.queued += take_step(search, part, number, depth, search.queue + counters.queued,
                                     counters.examined);
      }
    }
  } else {
    constexpr std::size_t stretch = 1024;
    for (std::size_t number = 0; number < steps; ++number) {
      parallel_shares(
          threads, frontier.size(), [&](std::size_t, std::size_t begin, std::size_t end) {
            std::array<LocalIndex, stretch> found;
            std::uint64_t examined = 0;
            for (std::size_t first = begin; first < end; first += stretch) {
              const auto part = frontier.subspan(first, std::min(stretch, end - first));
              const LocalIndex count =
                  take_step(search, part, number, depth, found.data(), examined);
              std::copy_n(found.begin(), count, search.queue + add_to(counters.queued, count));
            }
            add_to(counters.examined, examined);
          });
    }
  }
  counters.found_edges += (counters.queued - counters.found) * steps;
  counters.found = counters.queued;
}

}  // namespace skerry::detail::cpu
