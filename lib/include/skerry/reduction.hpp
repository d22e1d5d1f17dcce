#pragma once

namespace skerry {

/// How many values become one.
enum class Reduction {
  sum,
  min,
  max,
  // The rest are only for `advance`.
  first,    ///< Whichever comes first stays.
  bits,     ///< The bitwise or of integers.
  log_sum,  ///< The sum of reals that are kept as their logarithms, so that none overflows.
};

/// Whether every operator has it.
constexpr bool is_common(Reduction how) {
  return how < Reduction::first;
}

}  // namespace skerry
