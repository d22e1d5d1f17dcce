#include "skerry/detail/formats/tiles.hpp"

#include "skerry/detail/parallel.hpp"

namespace skerry::detail {

Tiles Tiles::of(const Rows& rows, LocalIndex lanes_per_tile, EntryOrder& order, int threads) {
  const std::size_t room = round_up(rows.entries(), depth * lanes_per_tile);
  Tiles tiles{rows.height(),
              rows.entries(),
              lanes_per_tile,
              Buffer<Lane>(room / depth),
              Buffer<LocalIndex>(rows.height()),
              Buffer<LocalIndex>(room)};
  LocalIndex started = 0;
  for (LocalIndex row = 0; row < rows.height(); ++row) {
    if (rows.length(row) == 0) continue;
    const LocalIndex entry = rows.offsets[row] - rows.first();
    tiles.lanes[entry / depth].flags |= 1U << entry % depth;
    tiles.rows[started++] = row;
  }
  tiles.rows.truncate(started);
  started = 0;
  for (Lane& lane : tiles.lanes)
    lane.started = std::exchange(started, started + count_bits(lane.flags));

  order = EntryOrder(room);
  parallel_for(threads, tiles.lanes.size(), [&](std::size_t lane) {
    auto entry = static_cast<LocalIndex>(lane * depth);
    LocalIndex at = tiles.position_of(entry);
    for (LocalIndex k = 0; k < depth; ++k, ++entry, at += lanes_per_tile) {
      order[at] = entry < tiles.entries ? rows.first() + entry : padding;
      if (entry < tiles.entries) tiles.columns[at] = rows.columns[order[at]];
    }
  });
  return tiles;
}

}  // namespace skerry::detail
