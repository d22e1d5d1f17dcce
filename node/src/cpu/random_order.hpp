#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "skerry/detail/arithmetic.hpp"
#include "skerry/detail/greedy_kernels.hpp"

namespace skerry::detail::cpu {

/// Draws the priorities of a greedy pass within one class of degrees after another, on one thread.
class RandomOrder {
 public:
  struct Key {
    std::uint64_t number;
    LocalIndex vertex;
  };

  /// The class's vertices in the order of their priorities, valid until the next call.
  std::span<const Key> draw(const GreedySetup& setup, const DegreeClass& kind, std::uint64_t salt) {
    starts_.assign(kind.count, 0);
    drawn_.resize(std::max<std::size_t>(kind.count, drawn_.size()));
    sorted_.resize(drawn_.size());
    const std::span<Key> drawn(drawn_.data(), kind.count);
    const std::span<Key> sorted(sorted_.data(), kind.count);
    for (std::size_t i = 0; i < kind.count; ++i) {
      const LocalIndex vertex = setup.by_class[kind.first + i];
      drawn[i] = {mix(salt + to_size(setup.vertices.indices[vertex])), vertex};
    }
    // A counting sort by the guessed priority leaves an insertion sort next to nothing to do.
    for (const Key& key : drawn) ++starts_[kind.guess_priority(key.number)];
    std::exclusive_scan(starts_.begin(), starts_.end(), starts_.begin(), 0U);
    for (const Key& key : drawn) sorted[starts_[kind.guess_priority(key.number)]++] = key;
    for (std::size_t i = 1; i < sorted.size(); ++i) {
      for (std::size_t at = i; at > 0 && sorted[at].number < sorted[at - 1].number; --at)
        std::swap(sorted[at], sorted[at - 1]);
    }
    return sorted;
  }

 private:
  std::vector<LocalIndex> starts_;
  std::vector<Key> drawn_;
  std::vector<Key> sorted_;
};

}  // namespace skerry::detail::cpu
