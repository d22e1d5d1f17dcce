// The dense variants. Each is an order of min-plus products on stretches of tiles.
//
// All work in place. A distance only ever falls to the length of some path, so a product that reads
// newer values than its formula asks for does no harm.

#include "graph/all_pairs/dense.hpp"

namespace skerry::detail {
namespace {

// After each step, paths within `range` may pass through all the pivots so far. Taking several
// tiles of pivots at a time spares passes over the matrix.
void floyd_warshall(TiledMatrix& matrix, Extent range, std::size_t width) {
  for (std::size_t first = range.offset; first < range.end(); first += width) {
    const Extent pivots{first, std::min(width, range.end() - first)};
    pivots.count == 1 ? matrix.close(first) : floyd_warshall(matrix, pivots, 1);
    const std::array others{Extent{range.offset, first - range.offset},
                            Extent{pivots.end(), range.end() - pivots.end()}};
    for (const Extent columns : others) matrix.multiply(pivots, pivots, columns);
    for (const Extent rows : others) matrix.multiply(rows, pivots, range);
  }
}

// Block elimination: close the first half, eliminate it, close the second, and substitute back.
void kleene(TiledMatrix& matrix, Extent range) {
  if (range.count == 0) return;
  if (range.count == 1) return matrix.close(range.offset);
  const Extent first{range.offset, range.count / 2};
  const Extent second{first.end(), range.count - first.count};
  for (const auto& [pivots, rest] : {std::pair(first, second), std::pair(second, first)}) {
    kleene(matrix, pivots);
    matrix.multiply(pivots, pivots, rest);
    matrix.multiply(rest, pivots, pivots);
    matrix.multiply(rest, pivots, rest);
  }
}

}  // namespace

ApspSummary close_matrix(TiledMatrix& matrix, ApspVariant variant) {
  const Extent all{0, matrix.side()};
  ApspSummary summary{.streamed_tiles = matrix.streams()};
  const auto has_fallen = [&] {
    const TileTallies tallies = matrix.tallies();
    summary.tile_products += static_cast<Index>(tallies.products);
    summary.copy_seconds += tallies.copy_seconds;
    return tallies.has_fallen;
  };
  if (variant == ApspVariant::min_plus) {
    // Each squaring at least doubles the edges that a path may have.
    for (std::size_t edges = 1; edges < all.count * tile_side; edges *= 2) {
      matrix.multiply(all, all, all);
      ++summary.rounds;
      if (!has_fallen()) break;
    }
    return summary;
  }
  if (variant == ApspVariant::recursive) {
    kleene(matrix, all);
  } else {
    floyd_warshall(matrix, all, std::max<std::size_t>(all.count / 8, 4));
  }
  has_fallen();
  return summary;
}

}  // namespace skerry::detail
