#pragma once

#include <cstdint>

#include "skerry/detail/submatrix.hpp"
#include "skerry/plan.hpp"

namespace skerry::detail {

/// Register blocks, with a bit mask in place of stored zeros. A block starts at any column, lies
/// within the width unless that is narrower than a block, and keeps its values row by row.
struct Bitmasks {
  static constexpr LocalIndex granule = 12;  ///< A multiple of every height.
  static constexpr LocalIndex row_bits = 4;  ///< Of a mask, however wide the block is.

  struct Band {
    LocalIndex first_block;
    LocalIndex first_value;
  };

  LocalIndex height;
  LocalIndex width;
  BlockShape shape;
  Buffer<Band> bands;  ///< For each row of blocks, and one more.
  Buffer<LocalIndex> columns;
  Buffer<std::uint16_t> masks;

  static Bitmasks of(const Rows& rows, BlockShape shape, EntryOrder& order);

  struct Census {
    double blocks;  ///< For each entry.
    double full;    ///< The share of the blocks that have no hole.
  };
  /// From a sample.
  static Census census(const Rows& rows, BlockShape shape);

  template <class Visit>
  void for_each(Extent rows, Visit&& visit) const {
    const auto step = static_cast<LocalIndex>(shape.rows);
    for (auto first = static_cast<LocalIndex>(rows.offset); first < rows.end(); first += step) {
      const Band* band = &bands[first / step];
      LocalIndex at = band->first_value;
      for (LocalIndex block = band[0].first_block; block < band[1].first_block; ++block) {
        for_each_bit(masks[block], [&](LocalIndex bit) {
          visit(first + bit / row_bits, columns[block] + bit % row_bits, at++);
        });
      }
    }
  }
};

}  // namespace skerry::detail
