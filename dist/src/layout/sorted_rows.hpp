#pragma once

#include <vector>

#include "skerry/detail/value_type.hpp"
#include "skerry/entries.hpp"
#include "skerry/partition.hpp"

namespace skerry::detail {

template <class T>
struct Triple {
  Index row;
  Index column;
  T value;
  /// The sum of its repeats' sizes, times their number. It bounds what their order can round away.
  double spread;
};

/// Collective. The entries, or their transpose, in the rows that `rows` gives this rank: in order,
/// with symmetry expanded and repeats added up. It shares no code with a Matrix's assembly.
template <class T>
std::vector<Triple<T>> sorted_rows(const Entries& entries, bool transposed, const Partition& rows);

/// The absolute value, or 0 of one that is exact or not finite.
template <class T>
double size_of(T value) {
  if constexpr (std::is_integral_v<T>) {
    return 0;
  } else {
    return std::isfinite(std::abs(value)) ? std::abs(value) : 0;
  }
}

}  // namespace skerry::detail
