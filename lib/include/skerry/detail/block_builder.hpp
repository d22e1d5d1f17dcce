#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "skerry/detail/pattern.hpp"
#include "skerry/repeats.hpp"

namespace skerry::detail {

/// The value of an entry that has none. It takes no room.
struct NoValue {};

template <class T>
struct BlockEntry {
  LocalIndex row;
  LocalIndex column;
  [[no_unique_address]] T value;
};

/// Makes a Block of entries that arrive in any order, with repeats. It frees the entries as the
/// block grows, so it never holds much more than the entries alone.
template <class T>
class BlockBuilder {
 public:
  BlockBuilder(Axis rows, Axis columns, int threads)
      : rows_(rows), columns_(columns), threads_(threads) {}

  void add(std::span<const BlockEntry<T>> entries);

  /// A shard gets at most `shard_limit` entries.
  Block<T> finish(Repeats repeats, std::size_t shard_limit) &&;

 private:
  Axis rows_;
  Axis columns_;
  int threads_;
  std::vector<Buffer<BlockEntry<T>>> batches_;
  std::size_t room_ = 0;  // In the last batch.
};

extern template class BlockBuilder<NoValue>;
extern template class BlockBuilder<double>;

}  // namespace skerry::detail
