#pragma once

#include <functional>

#include "skerry/detail/block_rows.hpp"
#include "skerry/detail/matrix_data.hpp"
#include "skerry/detail/panels.hpp"

// Reads, trims and moves the blocks of a matrix.
namespace skerry::detail {

inline BlockRow row_at(const MatrixData& matrix, LocalIndex slot) {
  return row_at(matrix.block(), slot, bytes_of(matrix.type));
}

/// Copies values of a row, which are ones if it has none.
void copy_values(const BlockRow& row, Extent entries, Type type, std::byte* to);

// The rest is collective.

/// The index in the whole matrix of each of some indices of an axis, whose pieces `owners` have.
Buffer<Index> global_indices(const Buffer<LocalIndex>& local, const Axis& axis,
                             const Communicator& owners, const Distribution& distribution);

/// At least those of the block that have an entry.
Numbering number_columns(const MatrixData& matrix);

/// The index in the whole matrix of each stored row, and of each column that has a number.
Buffer<Index> global_rows(const MatrixData& matrix);
Buffer<Index> global_columns(const MatrixData& matrix, const Numbering& numbers);

/// Says how many of a stored row's first entries to keep.
using Kept = std::function<std::size_t(LocalIndex row, LocalIndex slot)>;

/// The matrix with just those, or an Error if a rank would have more than `room`.
MatrixData trimmed(const MatrixData& matrix, const Kept& kept, bool with_values,
                   std::size_t room = std::numeric_limits<std::size_t>::max());

/// With just the rows [first, end). `rows` are its `global_rows`.
MatrixData rows_between(const MatrixData& matrix, const Buffer<Index>& rows, Index first, Index end,
                        std::size_t room = std::numeric_limits<std::size_t>::max());

/// The matrix itself if it lies so, and otherwise a copy. That lacks the entries at idle indices.
std::shared_ptr<const MatrixData> laid_as(const std::shared_ptr<const MatrixData>& matrix,
                                          const std::shared_ptr<const Distribution>& rows,
                                          const std::shared_ptr<const Distribution>& columns);

}  // namespace skerry::detail
