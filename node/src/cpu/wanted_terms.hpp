#pragma once

#include <algorithm>
#include <numeric>

#include "cpu/column_table.hpp"
#include "skerry/detail/arithmetic_code.hpp"

namespace skerry::detail::cpu {

/// Where a row of A·B has far more terms than it has wanted columns, as beside a hub under a mask,
/// it looks those up in B's rows instead of going through them.
class WantedTerms {
 public:
  using Columns = std::span<const LocalIndex>;

  WantedTerms(const Panel& b, std::size_t value_bytes) : b_(b), bytes_(value_bytes) {}

  bool are_few(Columns inner, std::size_t terms, Columns wanted) const {
    constexpr std::size_t terms_per_search = 16;
    if (terms <= terms_per_search * wanted.size()) return false;
    std::size_t searches = 0;
    for (const LocalIndex k : inner)
      searches += std::min<std::size_t>(b_.rows().length(k), wanted.size());
    return terms > terms_per_search * searches;
  }

  /// Calls `visit(position among the wanted, entry of B)` for those in row k of B.
  template <class Visit>
  void for_each(LocalIndex k, Columns wanted, Visit&& visit) const {
    const Columns row = b_.rows().row(k);
    const LocalIndex* left = wanted.data();
    const LocalIndex* right = row.data();
    const LocalIndex* const left_end = left + wanted.size();
    const LocalIndex* const right_end = right + row.size();
    while (left != left_end && right != right_end) {
      if (*left < *right) {
        left = std::lower_bound(left, left_end, *right);
      } else if (*right < *left) {
        right = std::lower_bound(right, right_end, *left);
      } else {
        visit(static_cast<LocalIndex>(left++ - wanted.data()), to_size(right++ - b_.columns));
      }
    }
  }

  /// The row with just those terms, whose columns are their positions. Valid until the next call.
  RowTerms of(const RowTerms& row, Columns wanted) {
    const std::size_t height = row.inner.size();
    if (kept_.offsets.size() <= height) kept_.offsets = Buffer<LocalIndex>(2 * height + 1);
    positions_.clear();
    values_.clear();
    for (std::size_t i = 0; i < height; ++i) {
      for_each(row.inner[i], wanted, [&](LocalIndex position, std::size_t entry) {
        positions_.push_back(position);
        values_.insert(values_.end(), b_.values + entry * bytes_, b_.values + (entry + 1) * bytes_);
      });
      kept_.offsets[i + 1] = static_cast<LocalIndex>(positions_.size());
    }
    kept_.columns = positions_.data();
    kept_.values = values_.data();
    LocalIndex* inner = room_for(inner_, height);
    std::iota(inner, inner + height, 0);
    return {{inner, height}, row.factors, kept_};
  }

 private:
  const Panel& b_;
  std::size_t bytes_;
  Panel kept_;
  std::vector<LocalIndex> inner_;
  std::vector<LocalIndex> positions_;
  std::vector<std::byte> values_;
};

}  // namespace skerry::detail::cpu
