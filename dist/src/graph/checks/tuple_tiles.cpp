#include "graph/checks/tuple_tiles.hpp"

#include "skerry/detail/parallel.hpp"

namespace skerry::detail {
namespace {

constexpr int tile_bits = 16;

std::size_t tiles_across(const Entries& edges) {
  return (to_size(edges.rows - 1) >> tile_bits) + 1;
}

}  // namespace

bool TupleTiles::suits(const Entries& edges) {
  constexpr std::size_t least_per_tile = 256;
  const std::size_t tuples = edges.tuples.size();
  return edges.context.world().size() == 1 &&
         tuples / least_per_tile / tiles_across(edges) >= tiles_across(edges) &&
         2 * tuples * sizeof(Cell) <= edges.context.free_memory();
}

TupleTiles::TupleTiles(const Entries& edges) : cells_(edges.tuples.size()) {
  constexpr std::size_t longest_part = 1 << 15;
  const std::span<const Tuple> tuples = edges.tuples;
  const std::size_t across = tiles_across(edges);
  const std::size_t tiles = across * across;
  const int threads = std::min(threads_for(tuples.size(), edges.context.threads()), 16);
  std::vector places(to_size(threads), std::vector<std::size_t>(tiles));
  const auto for_each_tuple = [&](auto visit) {
    parallel_shares(
        threads, tuples.size(), [&](std::size_t share, std::size_t begin, std::size_t end) {
          std::size_t* own = places[share].data();
          for (const Tuple tuple : tuples.subspan(begin, end - begin)) {
            const std::size_t tile =
                to_size(tuple.row() >> tile_bits) * across + to_size(tuple.column() >> tile_bits);
            if (!tuple.is_loop()) visit(tuple, own[tile]++);
          }
        });
  };

  for_each_tuple([](Tuple, std::size_t) {});
  std::size_t end = 0;
  for (std::size_t tile = 0; tile < tiles; ++tile) {
    std::size_t begin = end;
    for (std::vector<std::size_t>& own : places) end += std::exchange(own[tile], end);
    for (; begin < end; begin += longest_part) {
      parts_.push_back({static_cast<Index>(tile / across << tile_bits),
                        static_cast<Index>(tile % across << tile_bits),
                        {&cells_[begin], std::min(longest_part, end - begin)}});
    }
  }
  for_each_tuple([cells = cells_.data()](Tuple tuple, std::size_t place) {
    cells[place] = {static_cast<std::uint16_t>(tuple.row()),
                    static_cast<std::uint16_t>(tuple.column())};
  });
}

}  // namespace skerry::detail
