#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "skerry/buffer.hpp"
#include "skerry/detail/bitmap.hpp"
#include "skerry/detail/parallel.hpp"
#include "skerry/index.hpp"

// The layout of one rank's block of a matrix. The CPU and OpenCL kernels both read it as it is.
namespace skerry::detail {

/// A block's rows or its columns: several ranks' pieces side by side. Each starts at a multiple of
/// 2^shift, so an index gives its piece and its place without a search, and no two pieces share a
/// word of a bitmap.
struct Axis {
  int pieces = 1;
  LocalIndex places = 0;  ///< Enough for the longest piece, in whole words.
  int shift = 6;

  /// Throws an Error if the indices would not fit 32 bits.
  static Axis of(int pieces, std::size_t longest_piece);

  LocalIndex start(int piece) const { return static_cast<LocalIndex>(piece) << shift; }
  LocalIndex size() const { return start(pieces - 1) + places; }
  LocalIndex piece_of(LocalIndex index) const { return index >> shift; }
  LocalIndex place_of(LocalIndex index) const { return index & ((LocalIndex{1} << shift) - 1); }

  /// An index's number in the order of a row's entries, which is by place and then by piece.
  LocalIndex cyclic_index(LocalIndex index) const {
    return place_of(index) * static_cast<LocalIndex>(pieces) + piece_of(index);
  }
  LocalIndex index_at(LocalIndex cyclic) const {
    const auto count = static_cast<LocalIndex>(pieces);
    return (cyclic % count << shift) + cyclic / count;
  }
  LocalIndex cyclic_size() const { return places * static_cast<LocalIndex>(pieces); }

  std::size_t words() const { return size() / word_bits; }
  Extent words_of(int piece) const { return {start(piece) / word_bits, places / word_bits}; }
};

/// A fixed set of indices that numbers its members in constant time, at 1.5 bits per index. That
/// number, a member's slot, lets arrays hold the members alone.
class IndexSet {
 public:
  IndexSet() = default;
  explicit IndexSet(Buffer<Word> members);

  LocalIndex size() const { return before_[members_.size()]; }
  bool contains(LocalIndex index) const { return test_bit(members_.data(), index); }

  /// How many members are smaller than `index`.
  LocalIndex slot(LocalIndex index) const {
    const std::size_t word = index / word_bits;
    return before_[word] + count_bits(members_[word] & (bit_of(index) - 1));
  }

  /// The slots of the members in some words.
  Extent slots_in(Extent words) const {
    return {before_[words.offset], before_[words.end()] - before_[words.offset]};
  }

  /// Calls `visit(index, slot)` for each member in some words, ascending.
  template <class Visit>
  void for_each_in(Extent words, Visit&& visit) const {
    LocalIndex slot = before_[words.offset];
    for (std::size_t word = words.offset; word < words.end(); ++word) {
      const auto first = static_cast<LocalIndex>(word * word_bits);
      for_each_bit(members_[word], [&](LocalIndex bit) { visit(first + bit, slot++); });
    }
  }
  template <class Visit>
  void for_each(Visit&& visit) const {
    for_each_in({0, members_.size()}, visit);
  }

  /// The same on many threads, in no order.
  template <class Visit>
  void for_each(int threads, Visit&& visit) const {
    parallel_chunks(threads, members_.size(), 256, [&](std::size_t begin, std::size_t end) {
      for_each_in({begin, end - begin}, visit);
    });
  }

  /// The members, ascending.
  Buffer<LocalIndex> list() const;
  const Buffer<Word>& members() const { return members_; }
  /// The first slot of each word, and then the size.
  const Buffer<LocalIndex>& before() const { return before_; }

 private:
  Buffer<Word> members_;
  Buffer<LocalIndex> before_{1};
};

/// Compressed sparse rows for a range of a block's rows, small enough for one device allocation
/// and for 32-bit offsets.
struct Shard {
  LocalIndex first_row = 0;
  LocalIndex end_row = 0;
  LocalIndex first_slot = 0;
  Buffer<LocalIndex> offsets;  ///< By slot, from `first_slot`.
  Buffer<LocalIndex> columns;
  /// Keeps the columns on the device that has built them, for its kernels to find.
  std::shared_ptr<void> on_device{};
};

/// Where a block's entries lie. Only rows that have entries are stored. A row's entries are
/// distinct and ascend by place, then by piece: under degree order, hubs come first.
struct Pattern {
  Axis rows;
  Axis columns;
  IndexSet stored;
  std::vector<Shard> shards;

  /// With a single shard, or none if no row is stored.
  static Pattern of(Axis rows, Axis columns, IndexSet stored, Buffer<LocalIndex> offsets,
                    Buffer<LocalIndex> entries);

  std::size_t entries() const;
  /// In the rows of smaller slots.
  std::size_t entries_before(LocalIndex slot) const;

  std::size_t shard_of(LocalIndex slot) const {
    if (shards.size() == 1) return 0;
    const auto next =
        std::upper_bound(shards.begin() + 1, shards.end(), slot,
                         [](LocalIndex s, const Shard& shard) { return s < shard.first_slot; });
    return static_cast<std::size_t>(next - shards.begin() - 1);
  }

  std::span<const LocalIndex> row_at(LocalIndex slot) const {
    const Shard* shard = &shards[shard_of(slot)];
    const LocalIndex* bounds = &shard->offsets[slot - shard->first_slot];
    return {shard->columns.data() + bounds[0], shard->columns.data() + bounds[1]};
  }

  /// Where the entries of a row start whose place is at least `place`.
  const LocalIndex* first_from(std::span<const LocalIndex> row, LocalIndex place) const {
    return std::partition_point(row.data(), row.data() + row.size(), [&](LocalIndex column) {
      return columns.place_of(column) < place;
    });
  }
};

/// The sum of an entry's repeats but for the lightest. It takes several where one would overflow.
struct Surplus {
  LocalIndex row;
  LocalIndex at;  ///< Within the row.
  double value;
};

/// A pattern with the values of each shard, or with none.
template <class T>
struct Block {
  Pattern pattern;
  std::vector<Buffer<T>> values;
  /// What `Repeats::keep_lightest` has left out of doubles, in bands that share no row.
  std::vector<std::vector<Surplus>> surplus{};
};

template <class T>
Block<std::byte> without_type(Block<T> block) {
  Block<std::byte> bytes{std::move(block.pattern), {}, std::move(block.surplus)};
  for (Buffer<T>& part : block.values)
    bytes.values.push_back(std::move(part).template as<std::byte>());
  return bytes;
}

/// Fills in `pattern.shards` from its stored rows' lengths and their columns, back to back. A
/// shard gets at most `limit` entries, unless one row alone has more.
void cut_into_shards(Pattern& pattern, const Buffer<LocalIndex>& lengths,
                     Buffer<LocalIndex> columns, std::size_t limit);

/// Deals an array with an item for each entry out to the shards, freeing it along the way.
template <class T>
std::vector<Buffer<T>> deal_to_shards(const std::vector<Shard>& shards, Buffer<T> whole) {
  std::vector<Buffer<T>> parts;
  if (shards.size() == 1) {
    parts.push_back(std::move(whole));
    return parts;
  }
  std::size_t done = 0;
  for (const Shard& shard : shards) {
    const std::size_t count = shard.offsets[shard.offsets.size() - 1];
    parts.emplace_back(std::span<const T>(whole.data() + done, count));
    whole.release_front(done += count);
  }
  return parts;
}

Pattern transposed(const Pattern& pattern, std::size_t shard_limit, int threads);

}  // namespace skerry::detail
