#pragma once

#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include "skerry/detail/pattern.hpp"
#include "skerry/repeats.hpp"
#include "skerry/semiring.hpp"

namespace skerry::detail {

/// The value of an entry that has none. It takes no room.
struct NoValue {};

template <class T>
struct BlockEntry {
  LocalIndex row;
  LocalIndex column;
  [[no_unique_address]] T value;
};

/// Entries that can be made again and again, from a stretch of some items at a time.
template <class T>
struct EntrySource {
  static constexpr std::size_t longest_stretch = 512;
  static constexpr std::size_t most_per_item = 2;

  std::size_t items;
  std::size_t per_item;  ///< At most.
  /// Returns how many it has written. Threads call it at once.
  FunctionRef<std::size_t(Extent, BlockEntry<T>*)> make;

  std::size_t most_entries() const { return items * per_item; }
};

/// Makes a Block of entries that arrive in any order, with repeats. It frees the entries as the
/// block grows, so it never holds much more than the entries alone.
template <class T>
class BlockBuilder {
 public:
  BlockBuilder(Axis rows, Axis columns, int threads)
      : rows_(rows), columns_(columns), threads_(threads) {}

  void add(std::span<const BlockEntry<T>> entries);
  void add(const EntrySource<T>& source);

  /// A shard gets at most `shard_limit` entries.
  Block<T> finish(Repeats repeats, std::size_t shard_limit) &&;

 private:
  void close_batch();

  Axis rows_;
  Axis columns_;
  int threads_;
  std::vector<Buffer<BlockEntry<T>>> batches_;
  std::size_t room_ = 0;  // In the last batch.
};

/// How the rows of successive entries seem to lie. A wrong guess costs only time.
enum class Arrangement { ascending, near, scattered };

/// A block whose axes have one piece each.
struct BlockRecipe {
  Axis rows;
  Axis columns;
  Repeats repeats;
  std::size_t shard_limit;
  int threads;
};

/// Copies entries that come row by row, counts those into their rows that stay within the cache,
/// and leaves the rest to a BlockBuilder. Rows that are in order are not sorted.
template <class T>
Block<T> build_block(const EntrySource<T>& source, Arrangement arrangement,
                     const BlockRecipe& recipe);

/// Merges `values` into the entries of a block's one shard at `places`, which ascend.
template <class T>
void merge_repeats(Block<T>& block, std::span<const LocalIndex> places, const T* values,
                   const BlockRecipe& recipe);

/// What becomes of the value `kept` when another entry stands in its place. A NaN survives either
/// rule, so that whoever uses the values can refuse it.
template <ValueType T>
T merged(T kept, T value, Repeats repeats) {
  if (repeats == Repeats::add) return plus(kept, value);
  if constexpr (std::is_same_v<T, Complex>) {
    return std::isnan(std::norm(value)) || std::norm(value) < std::norm(kept) ? value : kept;
  } else {
    return lesser(value, kept);
  }
}

}  // namespace skerry::detail
