#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "skerry/index.hpp"

namespace skerry {

/// Which rank owns each index of [0, size). A rank's indices, ascending, are its piece, and an
/// index's number within them is its position. Plain arithmetic: no call communicates.
///
/// Making one throws an Error for a negative size, no pieces, or a piece of over 2^31 indices.
/// Lookups do not check their arguments.
class Partition {
 public:
  /// Index i goes to rank i % pieces.
  static Partition dealt(Index size, int pieces);
  /// Consecutive ranges, whose lengths differ by at most 1.
  static Partition even(Index size, int pieces);
  /// Rank r owns [starts[r], starts[r + 1]). `starts` begins with 0 and never falls.
  static Partition ranges(std::vector<Index> starts);
  /// The same by each rank's number of indices.
  static Partition of_lengths(std::span<const std::size_t> lengths);

  Index size() const { return size_; }
  int pieces() const { return static_cast<int>(pieces_); }
  std::size_t piece_size(int rank) const;

  int owner(Index index) const {
    if (starts_.empty()) return static_cast<int>(index - quotient(index) * pieces_);
    // A search without branches, since consecutive lookups tend to be unrelated.
    const Index* first = starts_.data();
    for (Index left = pieces_; left > 1; left -= left / 2) {
      first += first[left / 2] <= index ? left / 2 : 0;
    }
    return static_cast<int>(first - starts_.data());
  }

  /// `owner` must be the index's own.
  LocalIndex position(Index index, int owner) const {
    return static_cast<LocalIndex>(starts_.empty() ? quotient(index) : index - start(owner));
  }

  Index index(int rank, std::size_t position) const {
    const auto offset = static_cast<Index>(position);
    return starts_.empty() ? offset * pieces_ + rank : start(rank) + offset;
  }

  friend bool operator==(const Partition&, const Partition&) = default;

 private:
  Partition(Index size, int pieces, std::vector<Index> starts);

  Index start(int rank) const { return starts_[static_cast<std::size_t>(rank)]; }
  Index quotient(Index index) const { return shift_ >= 0 ? index >> shift_ : index / pieces_; }

  Index size_;
  Index pieces_;
  int shift_;                  // log2 of the pieces if that is whole, or else -1.
  std::vector<Index> starts_;  // Empty when dealt.
};

}  // namespace skerry
