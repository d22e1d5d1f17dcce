#pragma once

#include "cpu/column_table.hpp"
#include "cpu/wanted_terms.hpp"
#include "skerry/detail/arithmetic_code.hpp"

namespace skerry::detail::cpu {

/// Works out the values in rows of A·B whose columns are known, on one thread: in a dense array if
/// that stays in the cache or is well used, and else by finding each term's position.
class RowAdder {
 public:
  using Columns = std::span<const LocalIndex>;

  RowAdder(const Panel& a, const Panel& b, const SemiringCode& code)
      : a_(a), b_(b), loops_(*code.cpu), bytes_(bytes_of(code.type)) {}

  /// Replaces the `values`. Unless the columns are `all` of the row's, other terms are dropped.
  void sum(std::size_t row, std::size_t terms, Columns columns, bool all, std::byte* values) {
    if (columns.empty()) return;
    const RowTerms of_row = terms_of(row);
    const std::size_t window = columns.back() - columns.front() + std::size_t{1};
    if (all && window * bytes_ <= std::max(cached_bytes, 16 * terms * bytes_))
      return loops_.sum_by_column(of_row, columns, dense(window), values);

    std::byte* sums = room_for(sums_, (columns.size() + 1) * bytes_);
    loops_.clear(sums, {0, columns.size() + 1});
    if (!all && wanted_.are_few(of_row.inner, terms, columns)) {
      const RowTerms few = wanted_.of(of_row, columns);
      loops_.add_at(few, few.b.columns, sums);
    } else {
      LocalIndex* positions = room_for(positions_, terms);
      of_row.inner.size() <= 2 ? place_by_merging(of_row.inner, columns, positions)
                               : place_by_hashing(of_row.inner, columns, positions);
      loops_.add_at(of_row, positions, sums);
    }
    std::copy_n(sums, columns.size() * bytes_, values);
  }

  /// The same, but adds to them.
  void add(std::size_t row, std::size_t terms, Columns columns, bool all, std::byte* values) {
    std::byte* addends = room_for(addends_, columns.size() * bytes_);
    sum(row, terms, columns, all, addends);
    loops_.add(addends, nullptr, values, {0, columns.size()});
  }

  /// Whether a row has so many terms that its columns are best found by adding them up.
  bool is_heavy(std::size_t terms) const {
    return terms >= b_.width && b_.width * bytes_ <= cached_bytes / 4;
  }

  /// Does so, and returns a flag for each column, in whole words. The caller clears those.
  bool* spread(std::size_t row) {
    touched_.grow(round_up<std::size_t>(b_.width, word_bits));
    loops_.spread(terms_of(row), {dense(b_.width), touched_.data()});
    return touched_.data();
  }

  void collect(Columns columns, std::byte* values) {
    loops_.collect(columns, dense_.data(), values);
  }

 private:
  static constexpr std::size_t cached_bytes = 4 << 20;

  RowTerms terms_of(std::size_t row) const {
    return {a_.rows().row(row),
            a_.values != nullptr ? a_.values + a_.offsets[row] * bytes_ : nullptr, b_};
  }

  // A term that is dropped gets the position after the last.
  void place_by_merging(Columns inner, Columns columns, LocalIndex* positions) const {
    const auto count = static_cast<LocalIndex>(columns.size());
    for (const LocalIndex k : inner) {
      LocalIndex at = 0;
      for (const LocalIndex column : b_.rows().row(k)) {
        while (at < count && columns[at] < column) ++at;
        *positions++ = at < count && columns[at] == column ? at : count;
      }
    }
  }

  void place_by_hashing(Columns inner, Columns columns, LocalIndex* positions) {
    table_.assign(columns);
    for (const LocalIndex k : inner) {
      for (const LocalIndex column : b_.rows().row(k)) *positions++ = table_.number_of(column);
    }
  }

  // It holds the semiring's zeros between rows.
  std::byte* dense(std::size_t count) {
    if (dense_.size() < count * bytes_) {
      count = std::min<std::size_t>(2 * count, b_.width);
      dense_ = Buffer<std::byte>(count * bytes_);
      loops_.clear(dense_.data(), {0, count});
    }
    return dense_.data();
  }

  const Panel& a_;
  const Panel& b_;
  const CpuSemiring& loops_;
  std::size_t bytes_;
  WantedTerms wanted_{b_, bytes_};
  ColumnTable table_;
  Buffer<std::byte> dense_;
  Buffer<bool> touched_;
  std::vector<LocalIndex> positions_;
  std::vector<std::byte> sums_;
  std::vector<std::byte> addends_;
};

}  // namespace skerry::detail::cpu
