#include "skerry/detail/extraction.hpp"

#include <array>
#include <numeric>
#include <optional>

#include "skerry/detail/prefetch.hpp"
#include "skerry/detail/submatrix.hpp"

namespace skerry::detail {
namespace {

// Where each of a block's columns goes.
struct ColumnTargets {
  ColumnTargets(std::span<const LocalIndex> sources, const Axis& axis)
      : wanted(axis.words()), first(axis.size()), next(sources.size()) {
    std::ranges::fill(first, padding);
    LocalIndex later = padding;
    for (auto j = static_cast<LocalIndex>(sources.size()); j-- > 0;) {
      if (sources[j] >= axis.size()) continue;
      next[j] = std::exchange(first[sources[j]], j);
      set_bit(wanted.data(), sources[j]);
      repeats = repeats || next[j] != padding;
      keeps_order = keeps_order && sources[j] < std::exchange(later, sources[j]);
    }
  }

  Buffer<Word> wanted;  // Which the cache holds where it cannot hold `first`.
  Buffer<LocalIndex> first;
  Buffer<LocalIndex> next;  // The following target of the same column.
  bool repeats = false;
  bool keeps_order = true;
};

template <class T>
class RowCopier {
 public:
  RowCopier(const ColumnTargets* targets, ShardWriter& writer)
      : targets_(targets), writer_(writer) {}

  void copy(const BlockRow& from, LocalIndex row) {
    const T* values = as<T>(from.values);
    const std::size_t count = targets_ != nullptr ? list_targets(from) : from.columns.size();
    writer_.reserve(count);
    LocalIndex* new_columns = writer_.columns();
    T* new_values = writer_.values<T>();
    if (targets_ == nullptr) {
      std::copy_n(from.columns.data(), count, new_columns);
      std::copy_n(values, count, new_values);
      return writer_.end_row(row, count);
    }
    constexpr std::size_t short_row = 32;
    const bool ranks = !targets_->keeps_order && count <= short_row;
    if (!targets_->keeps_order && !ranks) std::sort(listed_.data(), listed_.data() + count);
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t to = ranks ? rank_of(listed_[i], count) : i;
      new_columns[to] = static_cast<LocalIndex>(listed_[i] >> 32);
      new_values[to] = values[static_cast<LocalIndex>(listed_[i])];
    }
    writer_.end_row(row, count);
  }

 private:
  // Lists each new column above the place of its value in the row.
  std::size_t list_targets(const BlockRow& from) {
    const ColumnTargets& targets = *targets_;
    if (listed_.size() <= from.columns.size()) listed_.resize(2 * from.columns.size() + 1);
    std::uint64_t* listed = listed_.data();
    std::size_t count = 0;
    for (std::size_t at = 0; at < from.columns.size(); ++at) {
      listed[count] = at;
      count += test_bit(targets.wanted.data(), from.columns[at]);
    }
    for (std::size_t i = 0; i < count; ++i)
      listed[i] |= std::uint64_t{targets.first[from.columns[listed[i]]]} << 32;
    for (std::size_t i = 0; targets.repeats && i < count; ++i) {
      const LocalIndex next = targets.next[listed_[i] >> 32];
      if (next == padding) continue;
      if (count == listed_.size()) listed_.resize(2 * count);
      listed_[count++] = std::uint64_t{next} << 32 | static_cast<LocalIndex>(listed_[i]);
    }
    return count;
  }

  // Counting takes more steps than sorting, but no branch.
  std::size_t rank_of(std::uint64_t key, std::size_t count) const {
    std::size_t rank = 0;
    for (std::size_t i = 0; i < count; ++i) rank += listed_[i] < key;
    return rank;
  }

  const ColumnTargets* targets_;
  ShardWriter& writer_;
  std::vector<std::uint64_t> listed_;
};

}  // namespace

Block<std::byte> extracted(const Block<std::byte>& block, std::span<const LocalIndex> rows,
                           const Buffer<LocalIndex>* columns, const BlockForm& shape, int threads) {
  const Pattern& pattern = block.pattern;
  const auto source_of = [&, bytes = bytes_of(shape.type)](std::size_t i) {
    return rows[i] < pattern.rows.size() ? find_row(block, rows[i], bytes) : BlockRow{};
  };
  const auto rows_in = [&](Extent words) {
    const std::size_t first = std::min(words.offset * word_bits, rows.size());
    return Extent{first, std::min(words.end() * word_bits, rows.size()) - first};
  };
  Buffer<std::size_t> before(shape.rows.words() + 1);
  parallel_for(threads, shape.rows.words(), [&](std::size_t word) {
    const Extent some = rows_in({word, 1});
    for (std::size_t i = some.offset; i < some.end(); ++i)
      before[word + 1] += source_of(i).columns.size();
  });
  std::partial_sum(before.begin(), before.end(), before.begin());
  std::optional<ColumnTargets> targets;
  if (columns != nullptr) targets.emplace(*columns, pattern.columns);

  const auto write = [&](Extent words, ShardWriter& writer) {
    writer.expect(rows_in(words).count, before[words.end()] - before[words.offset]);
    with_type(shape.type, [&]<class T>(T) {
      RowCopier<T> copier(targets ? &*targets : nullptr, writer);
      // The rows of a word are looked up together, so that their cache misses overlap.
      std::array<BlockRow, word_bits> sources;
      for (std::size_t word = words.offset; word < words.end(); ++word) {
        const Extent some = rows_in({word, 1});
        for (std::size_t i = 0; i < some.count; ++i) {
          sources[i] = source_of(some.offset + i);
          prefetch(sources[i].columns.data());
          prefetch(sources[i].values);
        }
        for (std::size_t i = 0; i < some.count; ++i)
          copier.copy(sources[i], static_cast<LocalIndex>(some.offset + i));
      }
    });
  };
  return write_block(
      shape,
      even_parts(shape.rows.words(), threads, [&](std::size_t word) { return before[word]; }),
      write);
}

}  // namespace skerry::detail
