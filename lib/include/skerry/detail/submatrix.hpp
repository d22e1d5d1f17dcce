#pragma once

#include <functional>
#include <limits>
#include <span>
#include <vector>

#include "skerry/detail/pattern.hpp"
#include "skerry/detail/value_type.hpp"

// Parts of a block, renumbered for a kernel. Each entry remembers where it came from, so that new
// values can follow without the structure being touched.
namespace skerry::detail {

/// Consecutive rows, empty ones too, whose columns ascend.
struct Rows {
  std::span<const LocalIndex> offsets;  ///< One more than the rows; they need not start at 0.
  const LocalIndex* columns;
  LocalIndex width;

  LocalIndex height() const { return static_cast<LocalIndex>(offsets.size() - 1); }
  LocalIndex first() const { return offsets.front(); }
  LocalIndex entries() const { return offsets.back() - first(); }
  LocalIndex length(std::size_t row) const { return offsets[row + 1] - offsets[row]; }
  std::span<const LocalIndex> row(std::size_t row) const {
    return {columns + offsets[row], length(row)};
  }
  Rows part(Extent rows) const {
    return {offsets.subspan(rows.offset, rows.count + 1), columns, width};
  }

  LocalIndex longest() const {
    LocalIndex most = 0;
    for (std::size_t row = 0; row < height(); ++row) most = std::max(most, length(row));
    return most;
  }

  /// From the least column that has an entry to the greatest.
  Extent window() const;
};

/// Rows whose entries all come from one shard of the block.
struct Portion {
  LocalIndex first_row = 0;
  LocalIndex width = 0;
  Buffer<LocalIndex> offsets{};
  const LocalIndex* columns = nullptr;  ///< Its own, or those of the shard.
  Buffer<LocalIndex> own_columns{};
  std::size_t shard = 0;
  Buffer<LocalIndex> sources{};  ///< Each entry's number in the shard; empty if it is its own.

  Rows rows() const { return {offsets, columns, width}; }
  LocalIndex source_of(LocalIndex entry) const { return sources.empty() ? entry : sources[entry]; }
};

/// Of some portions or panels.
template <class Part>
std::size_t entries_in(const std::vector<Part>& parts) {
  std::size_t count = 0;
  for (const Part& part : parts) count += part.rows().entries();
  return count;
}

struct Submatrix {
  LocalIndex height = 0;
  LocalIndex width = 0;
  std::vector<Portion> portions{};  ///< One or more, which cover the rows in order.

  std::size_t entries() const { return entries_in(portions); }
};

/// Numbers some of the indices of an axis, in their order.
class Numbering {
 public:
  /// The `count` places of one piece.
  Numbering(const Axis& axis, int piece, std::size_t count);
  explicit Numbering(IndexSet members);

  LocalIndex size() const { return size_; }
  bool is_by_place() const { return by_place_; }
  bool contains(LocalIndex index) const {
    return by_place_ ? index - first_ < reach_ : members_.contains(index);
  }
  LocalIndex operator()(LocalIndex index) const {
    return by_place_ ? index - first_ : members_.slot(index);
  }

  /// The index that has each number.
  Buffer<LocalIndex> indices() const;
  /// The indices as bits, unless they are numbered by place.
  const Buffer<Word>& members() const { return members_.members(); }
  const IndexSet& set() const { return members_; }
  /// The numbers of one piece's indices, unless they are by place.
  Extent numbers_in(const Axis& axis, int piece) const {
    return members_.slots_in(axis.words_of(piece));
  }

 private:
  bool by_place_;
  LocalIndex first_ = 0;
  LocalIndex size_;
  LocalIndex reach_ = 0;  // Idle places have numbers too, but may lie beyond the axis.
  IndexSet members_;
};

/// The entries whose row and whose column both have a number.
struct Region {
  const Numbering& rows;
  const Numbering& columns;

  bool contains(LocalIndex row, LocalIndex column) const {
    return rows.contains(row) && columns.contains(column);
  }
};

/// Numberings of the rows and of the columns that have an entry outside `excluded`, if that is
/// given.
std::pair<Numbering, Numbering> number_used(const Pattern& pattern, const Region* excluded,
                                            int threads);

/// The entries of `region` that are not `excluded`. It may refer to the pattern's arrays.
Submatrix extract(const Pattern& pattern, const Region& region, const Region* excluded,
                  int threads);

/// The entries of some of a portion's rows that lie in `columns_of(row)`, with the rows counted as
/// in the portion. The result counts its columns from `window.offset`.
Portion trimmed(const Portion& portion, Extent rows, Extent window,
                const std::function<Extent(LocalIndex)>& columns_of);

/// Where a layout's entries come from in `Rows::columns`. Empty if they keep their order.
using EntryOrder = Buffer<LocalIndex>;
inline constexpr LocalIndex padding = std::numeric_limits<LocalIndex>::max();

/// A block's values by shard. Without any, each entry counts as 1.
using BlockValues = std::span<const Buffer<std::byte>>;

/// Some of a block's values, in the order of a layout.
class LaidValues {
 public:
  LaidValues() = default;
  /// `rows` are those of the portion that the layout was made of.
  LaidValues(Type type, const Portion& portion, const Rows& rows, EntryOrder order, int threads);

  void load(BlockValues values, int threads);
  /// Where the block has them in this order, or else null.
  const std::byte* in_place(BlockValues values) const;

  const Buffer<std::byte>& bytes() const { return bytes_; }

 private:
  Type type_{};
  std::size_t shard_ = 0;
  LocalIndex first_ = 0;  // Where consecutive sources start.
  Buffer<LocalIndex> sources_;
  Buffer<std::byte> bytes_;
};

}  // namespace skerry::detail
