#pragma once

#include "skerry/detail/arithmetic_code.hpp"
#include "skerry/detail/prefetch.hpp"

// The steps of a product with a sparse vector on one thread, over any semiring.
namespace skerry::detail::cpu {

template <class S>
struct SparseLoops {
  using T = typename S::Value;

  static LocalIndex* accumulate(LocalIndex row, T term, Accumulator sums, LocalIndex* found) {
    T& sum = as<T>(sums.sums)[row];
    if (test_bit(sums.seen, row)) {
      sum = S::add(sum, term);
      return found;
    }
    sum = term;
    set_bit(sums.seen, row);
    *found = row;
    return found + 1;
  }

  /// Calls `visit(row, term)` for the entries of the panel's rows that x names.
  template <class Visit>
  static void for_each_term(const Panel& a, SparseSpan x, Visit&& visit) {
    constexpr std::size_t lookahead = 6;
    constexpr std::size_t per_line = 64 / std::max(sizeof(T), sizeof(LocalIndex));
    const LocalIndex height = a.rows().height();
    const LocalIndex* offsets = a.offsets.data();
    const LocalIndex* columns = a.columns;
    const T* values = as<T>(a.values);
    const LocalIndex first_column = a.first_column;
    const auto key = [&](std::size_t i) {
      return i < x.places.size() ? std::min(x.places[i] - a.first_row, height) : height;
    };
    for (std::size_t i = 0; i < x.places.size(); ++i) {
      prefetch(offsets + key(i + 2 * lookahead));
      const LocalIndex next = key(i + lookahead);
      const std::size_t begin = offsets[next];
      const std::size_t stop =
          std::min<std::size_t>(offsets[std::min(next + 1, height)], begin + 40);
      for (std::size_t at = begin; at < stop + per_line; at += per_line) {
        prefetch(columns + std::min(at, stop));
        prefetch(values + std::min(at, stop));
      }
      const LocalIndex row = key(i);
      if (row == height) continue;
      const T factor = as<T>(x.values)[i];
      for (std::size_t at = offsets[row], end = offsets[row + 1]; at < end; ++at) {
        visit(first_column + columns[at], S::multiply(values[at], factor));
      }
    }
  }

  static LocalIndex* add_terms(std::span<const std::byte> terms, Accumulator sums,
                               LocalIndex* found) {
    for (std::size_t at = 0; at < terms.size(); at += sizeof(LocalIndex) + sizeof(T)) {
      LocalIndex row = 0;
      T term;
      std::memcpy(&row, &terms[at], sizeof row);
      std::memcpy(static_cast<void*>(&term), &terms[at + sizeof row], sizeof term);
      found = accumulate(row, term, sums, found);
    }
    return found;
  }

  static LocalIndex* pull(const Panel& a, Extent rows, Accumulator x, MaskView mask,
                          Accumulator sums, LocalIndex* found) {
    const T* values = as<T>(a.values);
    for (std::size_t i = rows.offset; i < rows.end(); ++i) {
      const auto row = static_cast<LocalIndex>(a.first_row + i);
      if (!mask.allows(row)) continue;
      T sum = S::zero();
      std::size_t hits = 0;
      for (std::size_t at = a.offsets[i]; at < a.offsets[i + 1]; ++at) {
        const LocalIndex column = a.first_column + a.columns[at];
        const std::size_t hit = test_bit(x.seen, column) ? 1 : 0;
        // Ordinary arithmetic can take an entry that x lacks, and so do without a branch.
        if (!OfKind<S, PlusTimes> && hit == 0) continue;
        const std::array<T, 2> terms{S::zero(), S::multiply(values[at], as<T>(x.sums)[column])};
        sum = S::add(sum, terms[hit]);
        hits += hit;
      }
      if (hits > 0) found = accumulate(row, sum, sums, found);
    }
    return found;
  }

  /// Each word of the bitmap is drained whole, by one thread.
  static void drain(std::span<const LocalIndex> rows, Accumulator sums, T* values) {
    for (const LocalIndex row : rows) {
      if (values != nullptr) *values++ = as<T>(sums.sums)[row];
      sums.seen[row / word_bits] = 0;
    }
  }
};

}  // namespace skerry::detail::cpu
