// Split-and-connect (Li et al., 2017) turns a partition of edges into one of vertices. Each vertex
// is split into a copy for each of its edges, and the copies are connected in a path. An edge must
// not be cut, so its two copies are one vertex here. A link that METIS cuts is then an entry of x
// or y that both halves need.

#include "schedule/split_and_connect.hpp"

#include "skerry/detail/schedule/edge_partition.hpp"
#include "skerry/error.hpp"

#ifdef SKERRY_HAS_METIS

#include <metis.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <vector>

#include "skerry/detail/arithmetic.hpp"

namespace skerry::detail {
namespace {

struct Paths {
  std::vector<idx_t> offsets;
  std::vector<idx_t> links;
};

Paths connect(std::span<const Tile> tiles) {
  std::vector<std::array<idx_t, 2>> pairs;
  std::vector<std::pair<LocalIndex, idx_t>> copies(tiles.size());
  for (const auto side : {&Tile::row, &Tile::column}) {
    for (std::size_t i = 0; i < tiles.size(); ++i) copies[i] = {tiles[i].*side, i};
    std::ranges::sort(copies);
    for (std::size_t i = 1; i < copies.size(); ++i) {
      if (copies[i - 1].first == copies[i].first)
        pairs.push_back({copies[i - 1].second, copies[i].second});
    }
  }
  Paths paths{std::vector<idx_t>(tiles.size() + 1), std::vector<idx_t>(2 * pairs.size() + 1)};
  for (const auto& pair : pairs) {
    for (const idx_t end : pair) ++paths.offsets[to_size(end)];
  }
  std::partial_sum(paths.offsets.begin(), paths.offsets.end(), paths.offsets.begin());
  for (const auto& [a, b] : pairs) {
    paths.links[to_size(--paths.offsets[to_size(a)])] = b;
    paths.links[to_size(--paths.offsets[to_size(b)])] = a;
  }
  return paths;
}

}  // namespace

void require_partitioner(Partitioner /*partitioner*/) {}

std::size_t split_and_connect(std::span<Tile> tiles) {
  Paths paths = connect(tiles);
  auto vertices = static_cast<idx_t>(tiles.size());
  idx_t constraints = 1;
  idx_t halves = 2;
  idx_t cut = 0;
  std::vector<idx_t> half_of(tiles.size());
  if (METIS_PartGraphRecursive(&vertices, &constraints, paths.offsets.data(), paths.links.data(),
                               nullptr, nullptr, nullptr, &halves, nullptr, nullptr, nullptr, &cut,
                               half_of.data()) != METIS_OK) {
    throw Error(Fault::resources, "METIS could not bisect the matrix; give --partitioner linear");
  }
  std::vector<Tile> second;
  std::size_t first = 0;
  for (std::size_t i = 0; i < tiles.size(); ++i)
    (half_of[i] == 0 ? tiles[first++] : second.emplace_back()) = tiles[i];
  std::ranges::copy(second, tiles.subspan(first).begin());
  // METIS may leave a half of a tiny graph empty.
  return first > 0 && first < tiles.size() ? first : tiles.size() / 2;
}

}  // namespace skerry::detail

#else

namespace skerry::detail {

void require_partitioner(Partitioner partitioner) {
  if (partitioner != Partitioner::metis) return;
  throw Error(Fault::resources, "this build of Skerry has no METIS; give --partitioner linear");
}

std::size_t split_and_connect(std::span<Tile> /*tiles*/) {
  require_partitioner(Partitioner::metis);
  return 0;
}

}  // namespace skerry::detail

#endif
