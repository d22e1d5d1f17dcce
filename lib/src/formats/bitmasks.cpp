#include "skerry/detail/formats/bitmasks.hpp"

#include <array>

#include "formats/sample.hpp"

namespace skerry::detail {
namespace {

// Covers the band of rows from `first_row` with blocks, from left to right. Calls `take(entry)` for
// each entry of a block, and then `close(column, mask)`.
template <class Take, class Close>
void cover_band(const Rows& rows, BlockShape shape, LocalIndex first_row, Take&& take,
                Close&& close) {
  const LocalIndex height =
      std::min(static_cast<LocalIndex>(shape.rows), rows.height() - first_row);
  const auto width = static_cast<LocalIndex>(shape.columns);
  const LocalIndex* ends = &rows.offsets[first_row + 1];
  std::array<LocalIndex, BlockShape::most> next{};
  std::copy_n(&rows.offsets[first_row], height, next.begin());
  while (true) {
    LocalIndex column = rows.width;
    for (LocalIndex r = 0; r < height; ++r) {
      if (next[r] < ends[r]) column = std::min(column, rows.columns[next[r]]);
    }
    if (column == rows.width) return;
    column = std::min(column, rows.width - std::min(width, rows.width));
    LocalIndex mask = 0;
    for (LocalIndex r = 0; r < height; ++r) {
      for (; next[r] < ends[r] && rows.columns[next[r]] < column + width; ++next[r]) {
        mask |= 1U << (r * Bitmasks::row_bits + rows.columns[next[r]] - column);
        take(next[r]);
      }
    }
    close(column, mask);
  }
}

}  // namespace

Bitmasks Bitmasks::of(const Rows& rows, BlockShape shape, EntryOrder& order) {
  const auto step = static_cast<LocalIndex>(shape.rows);
  Buffer<Band> bands(divide_up(rows.height(), step) + 1);
  // Room for the worst case takes no memory where it is not touched.
  Buffer<LocalIndex> columns(rows.entries());
  Buffer<std::uint16_t> masks(rows.entries());
  order = EntryOrder(rows.entries());
  Band done{0, 0};
  for (LocalIndex band = 0; band + 1 < bands.size(); ++band) {
    cover_band(
        rows, shape, band * step, [&](LocalIndex entry) { order[done.first_value++] = entry; },
        [&](LocalIndex column, LocalIndex mask) {
          columns[done.first_block] = column;
          masks[done.first_block++] = static_cast<std::uint16_t>(mask);
        });
    bands[band + 1] = done;
  }
  columns.truncate(done.first_block);
  masks.truncate(done.first_block);
  return {rows.height(), rows.width, shape, std::move(bands), std::move(columns), std::move(masks)};
}

Bitmasks::Census Bitmasks::census(const Rows& rows, BlockShape shape) {
  double entries = 1;
  double blocks = 1;
  double full = 0;
  const auto close = [&](LocalIndex, LocalIndex mask) {
    blocks += 1;
    full += count_bits(mask) == to_size(shape.rows * shape.columns) ? 1 : 0;
  };
  sample_bands(rows, static_cast<LocalIndex>(shape.rows), [&](LocalIndex first_row) {
    cover_band(
        rows, shape, first_row, [&](LocalIndex) { entries += 1; }, close);
  });
  return {blocks / entries, full / blocks};
}

}  // namespace skerry::detail
