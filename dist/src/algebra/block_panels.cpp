#include "algebra/block_panels.hpp"

#include "skerry/detail/arithmetic.hpp"

namespace skerry::detail {

BlockPanels BlockPanels::of(const MatrixData& matrix) {
  const Pattern& pattern = matrix.block.pattern;
  const int threads = matrix.grid().threads();
  BlockPanels block{{pattern.rows, 0, matrix.rows->piece_size()},
                    {pattern.columns, 0, matrix.columns->piece_size()}};
  if (matrix.grid().world().size() > 1) {
    auto [rows, columns] = number_used(pattern, nullptr, threads);
    if (pattern.rows.pieces > 1) block.rows = std::move(rows);
    if (pattern.columns.pieces > 1) block.columns = std::move(columns);
  }
  // A matrix without values has shards too long for the ones that stand in for them.
  const std::size_t limit =
      matrix.shard_limit() /
      (matrix.options.values ? 1 : divide_up(bytes_of(matrix.type), sizeof(LocalIndex)));
  block.panels = cut_into_panels(extract(pattern, {block.rows, block.columns}, nullptr, threads),
                                 matrix.type, matrix.block.values, limit, threads);
  return block;
}

}  // namespace skerry::detail
