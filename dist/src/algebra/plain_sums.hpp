#pragma once

#include <cmath>

#include "algebra/verdicts.hpp"
#include "layout/entry_values.hpp"

namespace skerry::detail {

/// One pass over a single rank's tuples as they lie, which takes most right products of reals. It
/// allows less rounding than a RowSum, and leaves all that it does not take to those.
///
/// `factor(row, column, value)` is what an entry multiplies its x by.
template <std::floating_point T, class Factor>
bool has_plain_sums(const Entries& a, bool transposed, const std::vector<Slot<T>>& x,
                    const std::vector<Slot<T>>& y, Factor factor) {
  struct Sum {
    double value;
    float size;
    float terms;
  };
  const int threads = a.context.threads();
  const std::size_t affordable = 1 + a.tuples.size() / (4 * y.size() + 1);
  std::vector<Buffer<Sum>> parts(
      std::min(affordable, to_size(threads_for(a.tuples.size(), threads))));
  const auto add_share = [&](std::size_t part, std::size_t begin, std::size_t end) {
    Sum* sums = (parts[part] = Buffer<Sum>(y.size())).data();
    const auto add = [&](Index row, Index column, T value) {
      if (transposed) std::swap(row, column);
      const double term = double{factor(row, column, value)} * x[to_size(column)].value;
      Sum& sum = sums[row];
      sum = {sum.value + term, sum.size + static_cast<float>(std::abs(term)),
             sum.terms + (term != 0 ? 1.0F : 0.0F)};
    };
    for (std::size_t i = begin; i < end; ++i) {
      const Tuple tuple = a.tuples[i];
      const T value = value_at<T>(a, i);
      add(tuple.row(), tuple.column(), value);
      if (a.symmetry != Symmetry::general && !tuple.is_loop())
        add(tuple.column(), tuple.row(), mirrored(value, a.symmetry));
    }
  };
  parallel_shares(static_cast<int>(parts.size()), a.tuples.size(), add_share);

  std::atomic<bool> fits = true;
  parallel_for(threads, y.size(), [&](std::size_t row) {
    double value = 0;
    double size = 0;
    double terms = 0;
    for (const Buffer<Sum>& part : parts) {
      value += part[row].value;
      size += part[row].size;
      terms += part[row].terms;
    }
    const double rounding = std::numeric_limits<T>::epsilon() * size * (2 + std::sqrt(terms));
    if (!std::isfinite(size) || !(std::abs(value - y[row].value) <= rounding)) fits = false;
  });
  return fits;
}

}  // namespace skerry::detail
