#pragma once

#include "skerry/detail/block_rows.hpp"

namespace skerry::detail {

/// The block whose entry (i, j) is that of another at (rows[i], columns[j]), where all axes have
/// one piece. Indices may repeat, or lie beyond the block. Without `columns`, those stay as they
/// are.
Block<std::byte> extracted(const Block<std::byte>& block, std::span<const LocalIndex> rows,
                           const Buffer<LocalIndex>* columns, const BlockForm& shape, int threads);

}  // namespace skerry::detail
