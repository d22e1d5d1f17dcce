// Joins two blocks row by row, in one pass. Values that meet wait in a list, so that the expression
// is called for many at once.

#include "cpu/joined_rows.hpp"

#include <array>
#include <bit>

#include "skerry/detail/block_rows.hpp"

namespace skerry::detail::cpu {
namespace {

template <class T>
struct TypedRow {
  const LocalIndex* columns = nullptr;
  const T* values = nullptr;
  std::size_t length = 0;
};

template <class T>
TypedRow<T> typed_row(const Block<std::byte>& block, LocalIndex row, bool with_values) {
  const Pattern& pattern = block.pattern;
  if (!pattern.stored.contains(row)) return {};
  const LocalIndex slot = pattern.stored.slot(row);
  const std::size_t number = pattern.shard_of(slot);
  const Shard& shard = pattern.shards[number];
  const LocalIndex* bounds = &shard.offsets[slot - shard.first_slot];
  return {&shard.columns[bounds[0]],
          with_values ? as<T>(block.values[number].data()) + bounds[0] : nullptr,
          bounds[1] - bounds[0]};
}

template <class T>
class RowJoiner {
 public:
  RowJoiner(const JoinSetup& setup, const Axis& columns, ShardWriter& writer)
      : setup_(setup), shift_(columns.shift), writer_(writer) {}

  void join(LocalIndex row, const TypedRow<T>& a, const TypedRow<T>& b) {
    const bool unites = setup_.which == Join::either;
    const std::size_t most = a.length + (unites ? b.length : 0);
    // Values that wait have places in the shard, which may be about to move.
    if (!writer_.has_room(most)) flush();
    writer_.reserve(most);
    LocalIndex* columns = writer_.columns();
    T* values = writer_.values<T>();
    const std::size_t count = unites                       ? unite(a, b, columns, values)
                              : setup_.which == Join::both ? keep<true>(a, b, columns, values)
                                                           : keep<false>(a, b, columns, values);
    writer_.end_row(row, count);
  }

  void flush() {
    if (waiting_ == 0) return;
    setup_.code->evaluate(left_.data(), right_.data(), nullptr, setup_.s, {0, waiting_},
                          results_.data());
    for (std::size_t i = 0; i < waiting_; ++i) *places_[i] = results_[i];
    waiting_ = 0;
  }

 private:
  static constexpr std::size_t batch = 256;

  // A row's columns ascend by place, and then by piece.
  LocalIndex key_of(LocalIndex column) const { return std::rotr(column, shift_); }

  void meet(T left, T right, T* place) {
    left_[waiting_] = left;
    right_[waiting_] = right;
    places_[waiting_] = place;
    if (++waiting_ == batch) flush();
  }

  // Whether two columns are equal can mostly be foreseen, but not which is less.
  std::size_t unite(const TypedRow<T> a, const TypedRow<T> b, LocalIndex* columns, T* values) {
    std::size_t i = 0;
    std::size_t j = 0;
    std::size_t count = 0;
    for (; i < a.length && j < b.length; ++count) {
      const LocalIndex left = key_of(a.columns[i]);
      const LocalIndex right = key_of(b.columns[j]);
      columns[count] = std::rotl(std::min(left, right), shift_);
      if (left == right) {
        meet(a.values[i++], b.values[j++], values + count);
        continue;
      }
      const std::size_t is_second = right < left;
      const std::array sources{a.values + i, b.values + j};
      values[count] = *sources[is_second];
      i += 1 - is_second;
      j += is_second;
    }
    const TypedRow<T>& rest = i < a.length ? a : b;
    for (std::size_t at = i < a.length ? i : j; at < rest.length; ++at, ++count) {
      columns[count] = rest.columns[at];
      values[count] = rest.values[at];
    }
    return count;
  }

  // The entries of `a` that `b` has, or those that it lacks.
  template <bool Shared>
  std::size_t keep(const TypedRow<T> a, const TypedRow<T> b, LocalIndex* columns, T* values) {
    std::size_t i = 0;
    std::size_t count = 0;
    for (std::size_t j = 0; i < a.length && j < b.length;) {
      const LocalIndex left = key_of(a.columns[i]);
      const LocalIndex right = key_of(b.columns[j]);
      columns[count] = a.columns[i];
      values[count] = a.values[i];
      if (Shared && b.values != nullptr && left == right)
        meet(a.values[i], b.values[j], values + count);
      count += Shared ? left == right : left < right;
      i += left <= right;
      j += right <= left;
    }
    for (; !Shared && i < a.length; ++i, ++count) {
      columns[count] = a.columns[i];
      values[count] = a.values[i];
    }
    return count;
  }

  const JoinSetup& setup_;
  int shift_;
  ShardWriter& writer_;
  std::size_t waiting_ = 0;
  std::array<T, batch> left_{};
  std::array<T, batch> right_{};
  std::array<T, batch> results_{};
  std::array<T*, batch> places_{};
};

}  // namespace

Block<std::byte> joined(const Block<std::byte>& a, const Block<std::byte>& b, Type type,
                        const JoinSetup& setup, int threads) {
  const Pattern& first = a.pattern;
  const Pattern& second = b.pattern;
  const auto rows_in = [&](std::size_t word) {
    const Word left = first.stored.members()[word];
    const Word right = second.stored.members()[word];
    return setup.which == Join::either ? left | right
           : setup.which == Join::both ? left & right
                                       : left;
  };
  const auto write = [&](Extent words, ShardWriter& writer) {
    const Extent more = setup.which == Join::either ? words : Extent();
    writer.expect(first.stored.slots_in(words).count + second.stored.slots_in(more).count,
                  entries_in(first, words) + entries_in(second, more));
    with_type(type, [&]<class T>(T) {
      RowJoiner<T> joiner(setup, first.columns, writer);
      for (std::size_t word = words.offset; word < words.end(); ++word) {
        for_each_bit(rows_in(word), [&](LocalIndex bit) {
          const auto row = static_cast<LocalIndex>(word * word_bits + bit);
          joiner.join(row, typed_row<T>(a, row, true), typed_row<T>(b, row, setup.code != nullptr));
        });
      }
      joiner.flush();
    });
  };
  const auto entries_before = [&](std::size_t word) {
    return entries_in(first, {0, word}) + entries_in(second, {0, word});
  };
  return write_block({first.rows, first.columns, type, setup.shard_limit},
                     even_parts(first.rows.words(), threads, entries_before), write);
}

}  // namespace skerry::detail::cpu
