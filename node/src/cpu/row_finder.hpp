#pragma once

#include "cpu/column_table.hpp"
#include "cpu/row_words.hpp"
#include "cpu/wanted_terms.hpp"
#include "skerry/detail/arithmetic.hpp"
#include "skerry/detail/prefetch.hpp"

namespace skerry::detail::cpu {

/// Finds the columns in rows of A·B, on one thread. A row's terms decide the method: a merge or a
/// sort if they are few, a bitmap if they are many for their window, and else a hash table.
class RowFinder {
 public:
  using Columns = std::span<const LocalIndex>;

  RowFinder(const Panel& a, const Panel& b, std::size_t value_bytes, const RowWords& words)
      : a_(a.rows()),
        b_(b.rows()),
        values_(b.values),
        value_bytes_(value_bytes),
        words_(words),
        wanted_(b, value_bytes) {}

  /// They ascend, and are valid until the next call.
  Columns find(std::size_t row, std::size_t terms) {
    const std::size_t count = unite<true>(a_.row(row), terms);
    return {found_.data(), count};
  }

  std::size_t count(std::size_t row, std::size_t terms) { return unite<false>(a_.row(row), terms); }

  /// Those that are flagged, which it clears.
  Columns find_flagged(bool* flags) {
    LocalIndex* end = room_for(found_, b_.width + few_terms);
    for (std::size_t number = 0; number < words_for(b_.width); ++number, flags += word_bits) {
      Word word = 0;
      for (std::size_t first = 0; first < word_bits; first += 8) {
        std::uint64_t eight = 0;
        std::memcpy(&eight, flags + first, sizeof eight);
        word |= eight * 0x0102040810204080 >> 56 << first;  // Each byte's low bit, side by side.
      }
      std::fill_n(flags, word_bits, false);
      end = append_bits<2 * slack>(word, number, end);
    }
    return {found_.data(), end};
  }

  /// Those that the mask has.
  Columns find_within(std::size_t row, std::size_t terms, Columns mask) {
    if (mask.empty()) return {};
    LocalIndex* found = room_for(found_, mask.size() + 1);
    std::fill_n(found, mask.size(), 0);
    if (wanted_.are_few(a_.row(row), terms, mask)) {
      for (const LocalIndex k : a_.row(row))
        wanted_.for_each(k, mask, [&](LocalIndex position, std::size_t) { found[position] = 1; });
    } else {
      table_.assign(mask);
      for_each_column<true>(a_.row(row),
                            [&](LocalIndex column) { found[table_.number_of(column)] = 1; });
    }
    std::size_t count = 0;
    for (std::size_t i = 0; i < mask.size(); ++i) {
      if (found[i] != 0) found[count++] = mask[i];
    }
    return {found, count};
  }

  /// Those that it has not.
  Columns find_outside(std::size_t row, std::size_t terms, Columns mask) {
    std::size_t count = 0;
    auto next = mask.begin();
    for (const LocalIndex column : find(row, terms)) {
      while (next != mask.end() && *next < column) ++next;
      if (next == mask.end() || *next != column) found_[count++] = column;
    }
    return {found_.data(), count};
  }

  /// How many terms fall on the mask.
  std::size_t count_terms(std::size_t row, Columns mask) {
    Word* bits = bitmap();
    for (const LocalIndex column : mask) set_bit(bits, column);
    std::size_t count = 0;
    for_each_word<false>(a_.row(row), [&](std::size_t number, Word word) {
      count += to_size(std::popcount(bits[number] & word));
    });
    for (const LocalIndex column : mask) bits[column / word_bits] = 0;
    return count;
  }

  /// Starts to fetch what later rows need of B, if that is scattered. A core has few lines in
  /// flight at once, so a longer row fetches its values bit by bit, while its columns are found.
  void look_ahead(std::size_t row) const {
    if (!looks_past(row)) return;
    for (const LocalIndex inner : a_.row(row + 2)) prefetch(&b_.offsets[inner]);
    for (const LocalIndex inner : a_.row(row + 1)) {
      prefetch(b_.columns + b_.offsets[inner]);
      prefetch(b_.columns + b_.offsets[inner + 1]);
      if (a_.length(row + 1) <= short_row) fetch_values(inner);
    }
  }

  /// Starts to fetch the next row's values, for a pass that finds no columns.
  void look_ahead_at_values(std::size_t row) const {
    if (!looks_past(row) || a_.length(row + 1) <= short_row) return;
    for (const LocalIndex inner : a_.row(row + 1)) fetch_values(inner);
  }

 private:
  static constexpr std::size_t few_terms = 32;
  static constexpr std::size_t short_row = 8;
  static constexpr std::size_t slack = 4;  // For `append_bits`.

  bool looks_past(std::size_t row) const {
    constexpr std::size_t most = 32;
    return words_.empty() && row + 2 < a_.height() && a_.length(row + 1) <= most &&
           a_.length(row + 2) <= most;
  }

  void fetch_values(LocalIndex inner) const {
    if (values_ == nullptr) return;
    const std::size_t first = b_.offsets[inner];
    const std::size_t end = b_.offsets[inner + 1];
    for (const std::size_t at : {first, (first + end) / 2, end})
      prefetch(values_ + at * value_bytes_);
  }

  template <bool Lists>
  std::size_t unite(Columns inner, std::size_t terms) {
    if (terms == 0) return 0;
    LocalIndex* found = room_for(found_, std::min<std::size_t>(terms, b_.width) + few_terms);
    if (inner.size() <= 2) {
      const Columns second = inner.size() == 2 ? b_.row(inner[1]) : Columns();
      return to_size(std::ranges::set_union(b_.row(inner[0]), second, found).out - found);
    }
    const Extent window = words_reached(inner, terms);
    if (window.count <= terms / 2) return by_bitmap<Lists>(inner, window);
    if (window.count / word_bits <= 2 * terms) return by_summed_up_bitmap<Lists>(inner, window);
    return terms <= few_terms ? by_sorting<Lists>(inner) : by_hashing<Lists>(inner, terms);
  }

  Extent words_reached(Columns inner, std::size_t terms) const {
    const std::size_t all = words_for(b_.width);
    if (all <= terms / 4 || (words_.empty() && all <= terms * word_bits / 2)) return {0, all};
    const LocalIndex* offsets = words_.empty() ? b_.offsets.data() : words_.offsets.data();
    const LocalIndex* items = words_.empty() ? b_.columns : words_.numbers.data();
    LocalIndex least = padding;
    LocalIndex greatest = 0;
    for (const LocalIndex k : inner) {
      if (offsets[k] == offsets[k + 1]) continue;
      least = std::min(least, items[offsets[k]]);
      greatest = std::max(greatest, items[offsets[k + 1] - 1]);
    }
    const LocalIndex per_word = words_.empty() ? word_bits : 1;
    return {least / per_word, greatest / per_word - least / per_word + 1};
  }

  template <bool Lists>
  std::size_t by_sorting(Columns inner) {
    LocalIndex* end = found_.data();
    for_each_column<Lists>(inner, [&](LocalIndex column) { *end++ = column; });
    std::sort(found_.data(), end);
    return to_size(std::unique(found_.data(), end) - found_.data());
  }

  template <bool Lists>
  std::size_t by_hashing(Columns inner, std::size_t terms) {
    table_.clear(terms);
    LocalIndex* end = found_.data();
    for_each_column<Lists>(inner, [&](LocalIndex column) {
      if (table_.insert(column)) *end++ = column;
    });
    if (Lists) std::sort(found_.data(), end);
    return to_size(end - found_.data());
  }

  template <bool Lists>
  std::size_t by_bitmap(Columns inner, Extent window) {
    Word* bits = bitmap();
    for_each_word<Lists>(inner, [&](std::size_t number, Word word) { bits[number] |= word; });
    LocalIndex* used = room_for(used_, window.count + slack);
    std::size_t count = 0;
    for (std::size_t number = window.offset; number < window.end(); ++number) {
      used[count] = static_cast<LocalIndex>(number);
      count += bits[number] != 0 ? 1U : 0U;
    }
    return drain<Lists, slack>({used, count});
  }

  // A second bitmap has a bit for each word of the first.
  template <bool Lists>
  std::size_t by_summed_up_bitmap(Columns inner, Extent window) {
    Word* bits = bitmap();
    Word* summary = summary_.data();
    for_each_word<Lists>(inner, [&](std::size_t number, Word word) {
      bits[number] |= word;
      set_bit(summary, number);
    });
    LocalIndex* end = room_for(used_, window.count + slack);
    for (std::size_t i = window.offset / word_bits; i < words_for(window.end()); ++i) {
      if (summary[i] != 0) end = append_bits<slack>(std::exchange(summary[i], 0), i, end);
    }
    // B has no words if its columns are scattered, and then most of the row's hold one bit.
    const Columns used(used_.data(), end);
    return words_.empty() ? drain<Lists, 1>(used) : drain<Lists, slack>(used);
  }

  template <bool Lists, std::size_t AtOnce>
  std::size_t drain(Columns numbers) {
    Word* bits = bits_.data();
    LocalIndex* end = found_.data();
    for (const LocalIndex number : numbers) {
      const Word word = std::exchange(bits[number], 0);
      end = Lists ? append_bits<AtOnce>(word, number, end) : end + std::popcount(word);
    }
    return to_size(end - found_.data());
  }

  // Writing a few too many spares most of the branches that could not be predicted.
  template <std::size_t AtOnce>
  static LocalIndex* append_bits(Word word, std::size_t number, LocalIndex* to) {
    const auto first = static_cast<LocalIndex>(number * word_bits);
    LocalIndex* end = to + std::popcount(word);
    do {
#pragma GCC unroll 4
      for (std::size_t k = 0; k < AtOnce; ++k, word &= word - 1)
        *to++ = first + static_cast<LocalIndex>(std::countr_zero(word));
    } while (word != 0);
    return end;
  }

  template <bool ValuesFollow, class Visit>
  void for_each_column(Columns inner, Visit&& visit) const {
    const bool fetches = ValuesFollow && words_.empty() && inner.size() > short_row;
    for (const LocalIndex k : inner) {
      if (fetches) fetch_values(k);
      for (const LocalIndex column : b_.row(k)) visit(column);
    }
  }

  template <bool ValuesFollow, class Visit>
  void for_each_word(Columns inner, Visit&& visit) const {
    if (words_.empty()) {
      return for_each_column<ValuesFollow>(
          inner, [&](LocalIndex column) { visit(column / word_bits, bit_of(column)); });
    }
    const LocalIndex* offsets = words_.offsets.data();
    const LocalIndex* numbers = words_.numbers.data();
    const Word* words = words_.words.data();
    for (const LocalIndex k : inner) {
      for (std::size_t at = offsets[k], end = offsets[k + 1]; at < end; ++at)
        visit(numbers[at], words[at]);
    }
  }

  Word* bitmap() {
    if (bits_.empty()) {
      bits_ = Buffer<Word>(words_for(b_.width));
      summary_ = Buffer<Word>(words_for(bits_.size()));
    }
    return bits_.data();
  }

  Rows a_;
  Rows b_;
  const std::byte* values_;
  std::size_t value_bytes_;
  const RowWords& words_;
  WantedTerms wanted_;
  ColumnTable table_;
  Buffer<Word> bits_;  // Both are clear between rows.
  Buffer<Word> summary_;
  std::vector<LocalIndex> used_;
  std::vector<LocalIndex> found_;
};

}  // namespace skerry::detail::cpu
