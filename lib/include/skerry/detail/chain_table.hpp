#pragma once

#include <cstdint>

#include "skerry/buffer.hpp"
#include "skerry/detail/parallel.hpp"
#include "skerry/index.hpp"

// The dynamic programme for the order of a chain of products.
namespace skerry::detail {

/// Costs stop here.
inline constexpr std::uint64_t too_costly = std::uint64_t{1} << 63;

/// Both must be at most `too_costly`.
constexpr std::uint64_t add_costs(std::uint64_t a, std::uint64_t b) {
  return a >= too_costly - b ? too_costly : a + b;
}

constexpr std::uint64_t multiply_costs(std::uint64_t a, std::uint64_t b) {
  std::uint64_t product = 0;
  return __builtin_mul_overflow(a, b, &product) ? too_costly : std::min(product, too_costly);
}

/// Whether no order of a chain of dense matrices with these dimensions reaches `too_costly`.
inline bool never_overflows(std::span<const Index> dimensions) {
  const std::uint64_t most = to_size(std::ranges::max(dimensions));
  return multiply_costs(multiply_costs(most, most), multiply_costs(most, dimensions.size())) <
         too_costly;
}

/// The least cost of each run of factors [first, last]. It stands on both sides of the diagonal, so
/// that the two runs of every split of a cell lie along two rows.
struct ChainTable {
  explicit ChainTable(std::size_t count) : factors(count), cells(count * count) {}

  /// By the last factor of the left run.
  const std::uint64_t* lefts(std::size_t first) const { return &cells[first * factors]; }
  const std::uint64_t* rights(std::size_t last) const { return &cells[last * factors] + 1; }

  /// One phase for each diagonal. `least(first, last)` may read those before.
  template <class Least>
  void fill(int threads, Least&& least) {
    for (std::size_t span = 1; span < factors; ++span) {
      const std::size_t count = factors - span;
      const auto some = [&](std::size_t, std::size_t begin, std::size_t end) {
        for (std::size_t k = begin; k < end; ++k) {
          // Back and forth, to start with the rows that are still in the cache.
          const std::size_t first = span % 2 == 0 ? k : begin + end - 1 - k;
          const std::size_t last = first + span;
          cells[first * factors + last] = cells[last * factors + first] = least(first, last);
        }
      };
      parallel_shares(threads_for(count * span, threads), count, some);
    }
  }

  /// The cost of one split, where `step(first, split, last)` is that of its last product.
  template <class Step>
  std::uint64_t cost_of(std::size_t first, std::size_t split, std::size_t last, Step&& step) const {
    return add_costs(add_costs(lefts(first)[split], rights(last)[split]), step(first, split, last));
  }

  template <class Step>
  void fill_by_steps(int threads, Step&& step) {
    fill(threads, [&](std::size_t first, std::size_t last) {
      std::uint64_t least = too_costly;
      for (std::size_t split = first; split < last; ++split)
        least = std::min(least, cost_of(first, split, last, step));
      return least;
    });
  }

  std::size_t factors;
  Buffer<std::uint64_t> cells;
};

/// The multiplications in a product of dense matrices.
struct DenseStep {
  std::span<const Index> dimensions;

  std::uint64_t operator()(std::size_t first, std::size_t split, std::size_t last) const {
    return multiply_costs(multiply_costs(to_size(dimensions[first]), to_size(dimensions[last + 1])),
                          to_size(dimensions[split + 1]));
  }
};

}  // namespace skerry::detail
