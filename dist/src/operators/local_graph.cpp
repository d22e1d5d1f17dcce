#include "operators/local_graph.hpp"

#include "communication/transfers.hpp"
#include "skerry/detail/parallel.hpp"
#include "skerry/error.hpp"

namespace skerry::detail {
namespace {

GhostSide side_of(const MatrixData& matrix, bool of_rows, std::size_t first) {
  const Grid& grid = matrix.grid();
  const Pattern& pattern = matrix.block().pattern;
  const Communicator& owners = of_rows ? grid.along_row() : grid.along_column();
  const Axis& axis = of_rows ? pattern.rows : pattern.columns;
  GhostSide side = grid.world().together([&] {
    Buffer<Word> touched(axis.words());
    if (owners.size() > 1 && of_rows) std::ranges::copy(pattern.stored.members(), touched.begin());
    for (const Shard& shard : pattern.shards) {
      parallel_for(grid.threads(), owners.size() > 1 && !of_rows ? shard.columns.size() : 0,
                   [&](std::size_t at) { claim_bit(touched.data(), shard.columns[at]); });
    }
    const Extent own = axis.words_of(owners.rank());
    std::fill_n(&touched[own.offset], own.count, 0);
    Numbering numbers{IndexSet(std::move(touched))};
    if (first + numbers.size() >= std::size_t{1} << 31)
      throw Error(Fault::resources, "a rank would meet 2^31 vertices or more; use more ranks");
    return GhostSide{owners, axis, std::move(numbers), static_cast<LocalIndex>(first)};
  });
  if (!side.is_remote()) return side;
  for (int piece = 0; piece < axis.pieces; ++piece)
    side.by_owner.push_back(side.touched.numbers_in(axis, piece));
  side.by_holder = owners.announce(side.by_owner);
  const Buffer<LocalIndex> wanted = grid.world().together([&] {
    side.places = Buffer<LocalIndex>(side.by_holder.back().end());
    Buffer<LocalIndex> places = side.touched.indices();
    for (LocalIndex& index : places) index = axis.place_of(index);
    return places;
  });
  side.fold(wanted.data(), side.places.data(), sizeof(LocalIndex));
  return side;
}

GhostSide in_lanes(const Grid& grid, const GhostSide& side, LocalIndex bits) {
  return grid.world().together([&] {
    GhostSide wide{side.owners, side.axis, Numbering(IndexSet()), side.first << bits,
                   side.count << bits};
    for (const Extent part : side.by_owner)
      wide.by_owner.push_back({part.offset << bits, part.count << bits});
    for (const Extent part : side.by_holder)
      wide.by_holder.push_back({part.offset << bits, part.count << bits});
    wide.places = Buffer<LocalIndex>(side.places.size() << bits);
    for (std::size_t i = 0; i < wide.places.size(); ++i)
      wide.places[i] = side.places[i >> bits] << bits | static_cast<LocalIndex>(i % (1U << bits));
    return wide;
  });
}

}  // namespace

void GhostSide::expand(const void* of_places, void* of_ghosts, std::size_t item_bytes,
                       Transfers& transfers) const {
  transfers.all_to_all(of_places, by_holder, of_ghosts, by_owner, item_bytes, /*paced=*/true);
}

void GhostSide::fold(const void* of_ghosts, void* of_places, std::size_t item_bytes) const {
  Transfers transfers(owners);
  transfers.all_to_all(of_ghosts, by_owner, of_places, by_holder, item_bytes, true);
  transfers.wait();
}

LocalGraph::LocalGraph(std::shared_ptr<const MatrixData> matrix, bool by_sources)
    : matrix_(std::move(matrix)),
      is_by_sources_(by_sources),
      targets_(side_of(*matrix_, true, matrix_->rows->piece_size())),
      sources_(side_of(*matrix_, false, targets_.first + targets_.touched.size())),
      vertices_{targets_.first,
                sources_.first,
                sources_.first + sources_.touched.size(),
                grid().world().size() == 1,
                {},
                {},
                {}} {
  // For these and the arrays of any algorithm.
  grid().context().require_memory(64.0 * vertices_.all, "the vertices");
  name_vertices();
}

LocalGraph::LocalGraph(const LocalGraph& graph, LocalIndex lane_bits)
    : matrix_(graph.matrix_),
      is_by_sources_(graph.is_by_sources_),
      targets_(in_lanes(grid(), graph.targets_, lane_bits)),
      sources_(in_lanes(grid(), graph.sources_, lane_bits)),
      vertices_{targets_.first,
                sources_.first,
                sources_.first + sources_.count,
                graph.vertices_.is_alone,
                {},
                {},
                {}} {}

void LocalGraph::name_vertices() {
  const Distribution& distribution = *matrix_->rows;
  grid().world().together([&] {
    vertices_.indices = Buffer<Index>(vertices_.all);
    vertices_.places = Buffer<LocalIndex>(vertices_.own);
    vertices_.positions = Buffer<LocalIndex>(vertices_.own);
    parallel_for(grid().threads(), vertices_.own, [&](std::size_t i) {
      const auto number = static_cast<LocalIndex>(i);
      vertices_.indices[i] = distribution.index_at(number);
      vertices_.places[i] = distribution.place_of(number);
      vertices_.positions[i] = distribution.position_at(number);
    });
  });
  spread(vertices_.indices);
}

std::optional<LocalIndex> LocalGraph::find(Index index) const {
  const std::optional<LocalIndex> position = distribution().find(index);
  if (!position) return std::nullopt;
  return vertices_.places[*position];
}

template <class T>
void LocalGraph::spread(Buffer<T>& by_vertex) const {
  for (const GhostSide* side : {&targets_, &sources_}) {
    if (!side->is_remote()) continue;
    auto packed = grid().world().together([&] { return Buffer<T>(side->places.size()); });
    for (std::size_t i = 0; i < packed.size(); ++i) packed[i] = by_vertex[side->places[i]];
    Transfers transfers(side->owners);
    side->expand(packed.data(), by_vertex.data() + side->first, sizeof(T), transfers);
    transfers.wait();
  }
}

template <class T>
void LocalGraph::collect(Buffer<T>& by_vertex) const {
  for (const GhostSide* side : {&targets_, &sources_}) {
    if (!side->is_remote()) continue;
    auto packed = grid().world().together([&] { return Buffer<T>(side->places.size()); });
    side->fold(by_vertex.data() + side->first, packed.data(), sizeof(T));
    for (std::size_t i = 0; i < packed.size(); ++i) by_vertex[side->places[i]] += packed[i];
  }
}

template void LocalGraph::spread(Buffer<LocalIndex>&) const;
template void LocalGraph::spread(Buffer<double>&) const;
template void LocalGraph::spread(Buffer<std::uint64_t>&) const;
template void LocalGraph::collect(Buffer<LocalIndex>&) const;
template void LocalGraph::collect(Buffer<std::uint64_t>&) const;
template void LocalGraph::collect(Buffer<long double>&) const;

}  // namespace skerry::detail
