// Both partitioners bisect a list of tiles. For METIS each entry is a tile. The linear one takes
// squares so large that there are few, and halves them between rows or between columns, whichever
// leaves less of x and y in both halves. So it reads the entries twice, however deep the tree is.

#include "skerry/detail/schedule/edge_partition.hpp"

#include <fmt/format.h>

#include <bit>

#include "schedule/split_and_connect.hpp"
#include "skerry/detail/parallel.hpp"
#include "skerry/detail/schedule/bands.hpp"
#include "skerry/error.hpp"

namespace skerry::detail {
namespace {

// What some tiles may touch of one vector, by stretches as long as a tile's side.
class Footprint {
 public:
  Footprint(LocalIndex Tile::*axis, std::size_t length, std::size_t side)
      : axis_(axis), side_(side), entries_(divide_up(length, side)) {}

  void add(const Tile& tile) {
    LocalIndex& entries = entries_[tile.*axis_];
    if (entries == 0) stretches_.push_back(tile.*axis_);
    entries += tile.entries;
  }

  /// Forgets the tiles.
  std::size_t take_size() {
    std::size_t size = 0;
    for (const LocalIndex stretch : stretches_) {
      size += size_of(stretch);
      entries_[stretch] = 0;
    }
    stretches_.clear();
    return size;
  }

  /// The stretch at which the second half of the tiles' footprint begins, if they have two.
  std::optional<LocalIndex> middle_of(std::span<const Tile> tiles) {
    for (const Tile& tile : tiles) add(tile);
    std::ranges::sort(stretches_);
    std::optional<LocalIndex> middle;
    std::size_t before = 0;
    std::size_t after = 0;
    for (std::size_t low = 0, high = stretches_.size(); low < high;) {
      if (before <= after) {
        before += size_of(stretches_[low++]);
      } else {
        middle = stretches_[--high];
        after += size_of(*middle);
      }
    }
    take_size();
    return middle;
  }

  LocalIndex stretch_of(const Tile& tile) const { return tile.*axis_; }

 private:
  // An entry brings a whole line into the cache.
  std::size_t size_of(LocalIndex stretch) const {
    constexpr std::size_t line = 8;
    return std::min(side_, line * entries_[stretch]);
  }

  LocalIndex Tile::*axis_;
  std::size_t side_;
  std::vector<LocalIndex> entries_;
  std::vector<LocalIndex> stretches_;
};

class Bisector {
 public:
  Bisector(const Rows& rows, std::size_t side, std::size_t capacity, Partitioner partitioner)
      : y_(&Tile::row, rows.height(), side),
        x_(&Tile::column, rows.width, side),
        capacity_(capacity),
        partitioner_(partitioner) {}

  /// The tree, and the part of each tile by its number.
  EdgePartition partition(std::span<Tile> tiles) && {
    result_.part_of = Buffer<LocalIndex>(tiles.size());
    bisect(tiles);
    return std::move(result_);
  }

 private:
  void bisect(std::span<Tile> tiles) {
    std::vector<Bisection>& tree = result_.tree;
    const std::size_t node = tree.size();
    tree.push_back({{parts_, 0}});
    if (footprint_of(tiles, [](const Tile&) { return true; }) <= capacity_) {
      for (const Tile& tile : tiles) result_.part_of[tile.number] = parts_;
      ++parts_;
    } else {
      const std::size_t first =
          partitioner_ == Partitioner::metis ? split_and_connect(tiles) : cut_straight(tiles);
      bisect(tiles.first(first));
      const std::size_t second = tree[node].second_half = tree.size();
      bisect(tiles.subspan(first));
      tree[node].height = 1 + std::max(tree[node + 1].height, tree[second].height);
    }
    tree[node].parts.count = parts_ - tree[node].parts.offset;
  }

  template <class Filter>
  std::size_t footprint_of(std::span<const Tile> tiles, Filter counts) {
    for (const Tile& tile : tiles) {
      if (!counts(tile)) continue;
      y_.add(tile);
      x_.add(tile);
    }
    return y_.take_size() + x_.take_size();
  }

  // One square always fits, so at least one axis can be cut.
  std::size_t cut_straight(std::span<Tile> tiles) {
    struct Cut {
      const Footprint* axis;
      LocalIndex middle;

      bool operator()(const Tile& tile) const { return axis->stretch_of(tile) < middle; }
    };
    Cut best{&y_, 0};
    std::size_t least = std::numeric_limits<std::size_t>::max();
    for (Footprint* axis : {&y_, &x_}) {
      const std::optional<LocalIndex> middle = axis->middle_of(tiles);
      if (!middle) continue;
      const Cut cut{axis, *middle};
      const std::size_t both = footprint_of(tiles, cut) + footprint_of(tiles, std::not_fn(cut));
      if (both < least) best = cut;
      least = std::min(least, both);
    }
    return to_size(std::partition(tiles.begin(), tiles.end(), best) - tiles.begin());
  }

  Footprint y_;
  Footprint x_;
  std::size_t capacity_;
  Partitioner partitioner_;
  EdgePartition result_;
  LocalIndex parts_ = 0;
};

// Leaves each entry's place among the band's tiles in `tile_of`. `places` has `padding` for each
// column of squares, before and after.
std::vector<Tile> tiles_of(const Rows& rows, Extent band, int side_bits,
                           std::vector<LocalIndex>& places, Buffer<LocalIndex>& tile_of) {
  std::vector<Tile> tiles;
  for (LocalIndex entry = rows.offsets[band.offset]; entry < rows.offsets[band.end()]; ++entry) {
    const LocalIndex column = rows.columns[entry] >> side_bits;
    if (places[column] == padding) {
      places[column] = static_cast<LocalIndex>(tiles.size());
      tiles.push_back({static_cast<LocalIndex>(band.offset >> side_bits), column, 0, 0});
    }
    tile_of[entry] = places[column];
    ++tiles[places[column]].entries;
  }
  for (const Tile& tile : tiles) places[tile.column] = padding;
  return tiles;
}

// METIS counts links in 32 bits, and its own arrays are a few times as long.
void require_within_metis(const Rows& rows) {
  constexpr std::size_t most = 1 << 27;
  if (rows.entries() <= most) return;
  throw Error(
      Fault::resources,
      fmt::format("METIS takes up to {} entries on a rank, not {}; give --partitioner linear", most,
                  rows.entries()));
}

}  // namespace

EdgePartition partition_edges(const Rows& rows, std::size_t capacity, Partitioner partitioner,
                              int threads) {
  require_partitioner(partitioner);
  const bool by_entry = partitioner == Partitioner::metis;
  if (by_entry) require_within_metis(rows);
  const std::size_t side = by_entry ? 1 : square_side(capacity);

  const std::vector<Extent> bands = cut_into_bands(rows, side, threads);
  Buffer<LocalIndex> part_of(rows.entries());
  std::vector<std::vector<Tile>> by_band(bands.size());
  threads = threads_for(rows.entries(), threads);
  parallel_tasks(threads, to_size(threads), [&](std::size_t thread) {
    std::vector<LocalIndex> places(divide_up<std::size_t>(rows.width, side), padding);
    for (std::size_t i = thread; i < bands.size(); i += to_size(threads))
      by_band[i] = tiles_of(rows, bands[i], std::countr_zero(side), places, part_of);
  });
  std::vector<Tile> tiles;
  std::vector<std::size_t> first_tiles;
  for (std::vector<Tile>& own : by_band) {
    first_tiles.push_back(tiles.size());
    for (Tile tile : std::exchange(own, {})) {
      tile.number = static_cast<LocalIndex>(tiles.size());
      tiles.push_back(tile);
    }
  }

  EdgePartition of_tiles = Bisector(rows, side, capacity, partitioner).partition(tiles);
  parallel_tasks(threads, bands.size(), [&](std::size_t i) {
    const Rows band = rows.part(bands[i]);
    for (LocalIndex& part : std::span(part_of).subspan(band.first(), band.entries()))
      part = of_tiles.part_of[first_tiles[i] + part];
  });
  return {std::move(of_tiles.tree), std::move(part_of)};
}

}  // namespace skerry::detail
