#pragma once

#include <vector>

#include "skerry/detail/submatrix.hpp"

namespace skerry::detail {

/// Compressed rows with their values, for a rectangle of a submatrix, in arrays that each fit one
/// allocation of a device. Rows and columns count from the rectangle's corner.
struct Panel {
  LocalIndex first_row = 0;
  LocalIndex first_column = 0;
  LocalIndex width = 0;
  Buffer<LocalIndex> offsets{};
  const LocalIndex* columns = nullptr;  ///< These two are its own, or those of the block.
  const std::byte* values = nullptr;
  Buffer<LocalIndex> own_columns{};
  Buffer<std::byte> own_values{};

  Rows rows() const { return {offsets, columns, width}; }

  Extent row_range() const { return {first_row, offsets.size() - 1}; }

  /// With room for rows of these lengths.
  static Panel with_room(std::size_t first_row, LocalIndex width,
                         std::span<const LocalIndex> lengths, std::size_t value_bytes);
  /// Without entries.
  static Panel empty(Extent rows, LocalIndex width);
  void make_room(std::size_t entries, std::size_t value_bytes);

  /// A copy of some of its rows, counted as `first_row` is, without their values.
  Panel structure_of(Extent range) const;
  /// With room for the entries and the offsets of the transpose.
  Panel room_for_transpose(Type type) const;
};

/// Cuts items into one or more ranges whose lengths add up to less than `limit`, unless one item
/// alone has more.
std::vector<Extent> ranges_within(std::span<const LocalIndex> lengths, std::size_t limit);

/// Makes each panel a shard, without its empty rows. Row number i is `rows_at[i]` on its axis, or
/// else i. A column's number is its cyclic index.
Block<std::byte> block_of(std::vector<Panel> panels, Axis rows, Axis columns,
                          const LocalIndex* rows_at, int threads);

/// Cuts a submatrix between its columns into panels of all its rows. Each has fewer than `limit`
/// entries, unless one column alone has more.
std::vector<Panel> cut_into_panels(Submatrix matrix, Type type, BlockValues values,
                                   std::size_t limit, int threads);

}  // namespace skerry::detail
