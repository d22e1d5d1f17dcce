#include "algebra/block_panels.hpp"

namespace skerry::detail {

BlockPanels BlockPanels::of(const MatrixData& matrix) {
  const Pattern& pattern = matrix.block().pattern;
  const int threads = matrix.grid().threads();
  BlockPanels block{{pattern.rows, 0, matrix.rows->piece_size()},
                    {pattern.columns, 0, matrix.columns->piece_size()}};
  if (matrix.grid().world().size() > 1) {
    auto [rows, columns] = number_used(pattern, nullptr, threads);
    if (pattern.rows.pieces > 1) block.rows = std::move(rows);
    if (pattern.columns.pieces > 1) block.columns = std::move(columns);
  }
  block.panels = cut_into_panels(extract(pattern, {block.rows, block.columns}, nullptr, threads),
                                 matrix.type, matrix.block().values, matrix.panel_limit(), threads);
  return block;
}

}  // namespace skerry::detail
