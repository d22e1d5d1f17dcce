#include "skerry/diagonal.hpp"

#include "algebra/blocks.hpp"
#include "skerry/detail/parallel.hpp"

namespace skerry::detail {

// Each block gives a value for each of its rows, and those of a row are added up.
void fill_diagonal(const MatrixData& matrix, VectorData& zeros) {
  const Numbering used = number_columns(matrix);
  const Buffer<Index> columns = global_columns(matrix, used);
  const Buffer<Index> rows = global_rows(matrix);
  const std::size_t bytes = bytes_of(matrix.type);
  auto values =
      matrix.grid().world().together([&] { return Buffer<std::byte>(rows.size() * bytes); });
  parallel_for(matrix.grid().threads(), rows.size(), [&](std::size_t slot) {
    const BlockRow row = row_at(matrix, static_cast<LocalIndex>(slot));
    for (std::size_t k = 0; k < row.columns.size(); ++k) {
      if (columns[used(row.columns[k])] == rows[slot])
        return copy_values(row, {k, 1}, matrix.type, values.data() + slot * bytes);
    }
  });
  zeros.set(rows, values);
}

}  // namespace skerry::detail
