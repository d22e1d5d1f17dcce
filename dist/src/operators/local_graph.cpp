#include "operators/local_graph.hpp"

#include "algebra/blocks.hpp"
#include "skerry/detail/router.hpp"
#include "skerry/error.hpp"

namespace skerry::detail {
namespace {

GhostSide side_of(const MatrixData& matrix, bool of_rows, std::size_t first) {
  const Grid& grid = matrix.grid();
  const Pattern& pattern = matrix.block.pattern;
  const Communicator& owners = of_rows ? grid.along_row() : grid.along_column();
  const Axis& axis = of_rows ? pattern.rows : pattern.columns;
  return grid.world().together([&] {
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
}

}  // namespace

LocalGraph::LocalGraph(std::shared_ptr<const MatrixData> matrix)
    : matrix_(std::move(matrix)),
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
  for (const GhostSide* side : {&targets_, &sources_}) {
    if (side->owners.size() == 1) continue;
    const auto local = grid().world().together([&] { return side->touched.indices(); });
    std::ranges::copy(global_indices(local, side->axis, side->owners, distribution),
                      &vertices_.indices[side->first]);
  }
}

std::optional<LocalIndex> LocalGraph::find(Index index) const {
  const int rank = grid().world().rank();
  if (partition().owner(index) != rank) return std::nullopt;
  return vertices_.places[partition().position(index, rank)];
}

template <class T>
void LocalGraph::spread(Buffer<T>& by_vertex) const {
  Router router(grid().world(), grid().threads());
  const auto ask = [&](std::size_t first, std::size_t count) {
    first += vertices_.own;
    const auto positions = router.send_positions(
        partition(), count, [&](std::size_t i) { return vertices_.indices[first + i]; });
    router.reply([&](std::size_t k) { return by_vertex[vertices_.places[positions[k]]]; },
                 [&](std::size_t i, T value) { by_vertex[first + i] = value; });
  };
  in_batches(grid().world(), grid().threads(), vertices_.all - vertices_.own, ask);
}

template <class T>
void LocalGraph::collect(Buffer<T>& by_vertex) const {
  struct Part {
    LocalIndex position;
    T value;
  };
  Router router(grid().world(), grid().threads());
  const auto give = [&](std::size_t first, std::size_t count) {
    first += vertices_.own;
    const Index* indices = &vertices_.indices[first];
    const auto arrived = router.send(
        count, [&](std::size_t i) { return partition().owner(indices[i]); },
        [&](std::size_t i, int owner) {
          return Part{partition().position(indices[i], owner), by_vertex[first + i]};
        });
    for (const auto& [position, value] : arrived) by_vertex[vertices_.places[position]] += value;
  };
  in_batches(grid().world(), grid().threads(), vertices_.all - vertices_.own, give);
}

template void LocalGraph::spread(Buffer<LocalIndex>&) const;
template void LocalGraph::spread(Buffer<double>&) const;
template void LocalGraph::collect(Buffer<LocalIndex>&) const;
template void LocalGraph::collect(Buffer<long double>&) const;

std::shared_ptr<const MatrixData> undirected(const Graph& graph, const Plan& plan) {
  if (!graph.is_directed() && graph.plan().order == plan.order && graph.plan().grid == plan.grid)
    return graph.matrix().data();
  Entries edges = graph.matrix().local_entries();
  edges.symmetry = Symmetry::symmetric;
  edges.values = {};
  if (!graph.is_directed()) {
    const Tuple* end = std::remove_if(edges.tuples.begin(), edges.tuples.end(),
                                      [](Tuple edge) { return edge.row() < edge.column(); });
    edges.tuples.truncate(to_size(end - edges.tuples.begin()));
  }
  return Graph(edges, plan).matrix().data();
}

}  // namespace skerry::detail
