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

  /// With room for the entries and the offsets of the transpose.
  Panel room_for_transpose(Type type) const;
};

/// Cuts a submatrix between its columns into panels of all its rows. Each has fewer than `limit`
/// entries, unless one column alone has more.
std::vector<Panel> cut_into_panels(Submatrix matrix, Type type, BlockValues values,
                                   std::size_t limit, int threads);

}  // namespace skerry::detail
