#pragma once

#include "skerry/detail/arithmetic_code.hpp"

// The arithmetic in one row of a product of two matrices, over any semiring.
namespace skerry::detail::cpu {

template <class S>
struct SpgemmLoops {
  using T = typename S::Value;

  /// Calls `visit(column, term)`.
  template <class Visit>
  static void for_each_term(const RowTerms& row, Visit&& visit) {
    const LocalIndex* offsets = row.b.offsets.data();
    const LocalIndex* columns = row.b.columns;
    const T* values = as<T>(row.b.values);
    const T* factors = as<T>(row.factors);
    for (const LocalIndex inner : row.inner) {
      std::size_t at = offsets[inner];
      const std::size_t end = offsets[inner + 1];
      if (factors == nullptr) {
        for (; at < end; ++at) visit(columns[at], values[at]);
        continue;
      }
      const T factor = *factors++;
#pragma GCC unroll 4
      for (; at < end; ++at) visit(columns[at], S::multiply(factor, values[at]));
    }
  }

  static void add_at(const RowTerms& row, const LocalIndex* positions, T* sums) {
    for_each_term(row, [&](LocalIndex /*column*/, T term) {
      T& sum = sums[*positions++];
      sum = S::add(sum, term);
    });
  }

  static void sum_by_column(const RowTerms& row, std::span<const LocalIndex> columns, T* dense,
                            T* sums) {
    const LocalIndex first = columns.front();
    for_each_term(row, [=](LocalIndex column, T term) {
      T& sum = dense[column - first];
      sum = S::add(sum, term);
    });
    for (const LocalIndex column : columns)
      *sums++ = std::exchange(dense[column - first], S::zero());
  }
};

}  // namespace skerry::detail::cpu
