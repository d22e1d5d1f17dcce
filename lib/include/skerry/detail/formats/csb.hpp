#pragma once

#include <cstdint>

#include "skerry/detail/submatrix.hpp"

namespace skerry::detail {

/// One row of compressed sparse blocks (Buluç et al., 2009). An entry has a row and a column within
/// its block, and a block's entries go in Z-order, which favours neither A·x nor Aᵀ·x.
struct Csb {
  static constexpr LocalIndex longest_side = 1 << 16;

  struct Cell {
    std::uint16_t row;
    std::uint16_t column;
  };

  struct Block {
    LocalIndex first_column;
    LocalIndex first_cell;
  };

  LocalIndex height;
  Buffer<Block> blocks;  ///< Those that have entries, by column, and one more.
  Buffer<Cell> cells;

  /// `cuts` are the blocks' first columns, and then the width. Unless `in_z_order`, a block goes
  /// row by row.
  static Csb of(const Rows& rows, std::span<const LocalIndex> cuts, bool in_z_order,
                EntryOrder& order);

  template <class Visit>
  void for_each_in(std::size_t block, Visit&& visit) const {
    const LocalIndex first_column = blocks[block].first_column;
    const LocalIndex end = blocks[block + 1].first_cell;
    for (LocalIndex at = blocks[block].first_cell; at < end; ++at) {
      visit(cells[at].row, first_column + cells[at].column, at);
    }
  }

  /// Goes over all rows, whichever are asked for.
  template <class Visit>
  void for_each(Extent /*rows*/, Visit&& visit) const {
    for (std::size_t block = 0; block + 1 < blocks.size(); ++block) for_each_in(block, visit);
  }
};

}  // namespace skerry::detail
