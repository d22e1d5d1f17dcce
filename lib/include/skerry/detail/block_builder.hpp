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
