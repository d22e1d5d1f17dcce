#include "skerry/detail/formats/csb.hpp"

#include <numeric>

#include "sort_by_key.hpp"

namespace skerry::detail {
namespace {

// Moves bit i of 16 to bit 2i.
LocalIndex spread(LocalIndex bits) {
  bits = (bits | bits << 8) & 0x00ff00ff;
  bits = (bits | bits << 4) & 0x0f0f0f0f;
  bits = (bits | bits << 2) & 0x33333333;
  return (bits | bits << 1) & 0x55555555;
}

struct Item {
  LocalIndex key;  // Its place in Z-order.
  LocalIndex entry;
  Csb::Cell cell;
};

// Calls `visit(row, entry, block)`, with a search only where a row enters another block.
template <class Visit>
void for_each_entry(const Rows& rows, std::span<const LocalIndex> cuts, Visit&& visit) {
  for (LocalIndex row = 0; row < rows.height(); ++row) {
    std::size_t block = 0;
    for (LocalIndex entry = rows.offsets[row]; entry < rows.offsets[row + 1]; ++entry) {
      const LocalIndex column = rows.columns[entry];
      if (column >= cuts[block + 1]) {
        for (std::size_t left = cuts.size() - 1 - block; left > 1; left -= left / 2) {
          block += cuts[block + left / 2] <= column ? left / 2 : 0;
        }
      }
      visit(row, entry, block);
    }
  }
}

}  // namespace

Csb Csb::of(const Rows& rows, std::span<const LocalIndex> cuts, bool in_z_order,
            EntryOrder& order) {
  std::vector<LocalIndex> next(cuts.size());
  for_each_entry(rows, cuts, [&](LocalIndex, LocalIndex, std::size_t block) { ++next[block + 1]; });
  std::partial_sum(next.begin(), next.end(), next.begin());
  std::vector<Block> blocks;
  for (std::size_t block = 0; block + 1 < cuts.size(); ++block) {
    if (next[block + 1] > next[block]) blocks.push_back({cuts[block], next[block]});
  }
  blocks.push_back({rows.width, rows.entries()});

  Buffer<Item> items(rows.entries());
  for_each_entry(rows, cuts, [&](LocalIndex row, LocalIndex entry, std::size_t block) {
    const LocalIndex column = rows.columns[entry] - cuts[block];
    items[next[block]++] = {spread(row) << 1 | spread(column),
                            entry,
                            {static_cast<std::uint16_t>(row), static_cast<std::uint16_t>(column)}};
  });
  std::vector<Item> scratch;
  for (std::size_t block = 0; in_z_order && block + 1 < blocks.size(); ++block) {
    sort_by_key(std::span(&items[blocks[block].first_cell], &items[blocks[block + 1].first_cell]),
                32, scratch);
  }

  Csb csb{rows.height(), Buffer<Block>(blocks), Buffer<Cell>(items.size())};
  order = EntryOrder(items.size());
  for (std::size_t at = 0; at < items.size(); ++at) {
    csb.cells[at] = items[at].cell;
    order[at] = items[at].entry;
  }
  return csb;
}

}  // namespace skerry::detail
