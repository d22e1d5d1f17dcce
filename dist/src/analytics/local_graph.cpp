#include "analytics/local_graph.hpp"

#include <numeric>

#include "algebra/blocks.hpp"
#include "skerry/detail/router.hpp"
#include "skerry/error.hpp"

namespace skerry::detail {
namespace {

MirrorSide side_of(const MatrixData& matrix, bool of_rows, std::size_t first) {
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
    return MirrorSide{owners, axis, std::move(numbers), static_cast<LocalIndex>(first)};
  });
}

// With room for rows of these lengths, in as few panels as the device allows.
Adjacency with_room(std::span<const LocalIndex> lengths, std::size_t limit,
                    std::size_t weight_bytes) {
  Adjacency adjacency;
  for (const Extent rows : ranges_within(lengths, limit)) {
    adjacency.panels.push_back(
        Panel::with_room(rows.offset, static_cast<LocalIndex>(lengths.size()),
                         lengths.subspan(rows.offset, rows.count), weight_bytes));
  }
  return adjacency;
}

Panel& panel_of(Adjacency& adjacency, LocalIndex vertex) {
  return adjacency.panels[to_size(&adjacency.panel_of(vertex) - adjacency.panels.data())];
}

void set_weight(Panel& panel, std::size_t at, Type type, double weight) {
  if (type == Type::f32) {
    as<float>(panel.own_values.data())[at] = static_cast<float>(weight);
  } else {
    as<double>(panel.own_values.data())[at] = weight;
  }
}

// On one rank, local numbers are places, so a shard needs only offsets for its empty rows too.
Adjacency view_of(const MatrixData& matrix, LocalIndex vertices, std::optional<Type> weights) {
  const Pattern& pattern = matrix.block.pattern;
  const int threads = matrix.grid().threads();
  Adjacency adjacency;
  for (std::size_t i = 0; i < pattern.shards.size(); ++i) {
    const Shard& shard = pattern.shards[i];
    const LocalIndex first = i == 0 ? 0 : shard.first_row;
    const LocalIndex end =
        i + 1 < pattern.shards.size() ? pattern.shards[i + 1].first_row : vertices;
    Panel& panel = adjacency.panels.emplace_back(Panel::empty({first, end - first}, vertices));
    parallel_for(threads, panel.offsets.size(), [&](std::size_t k) {
      const auto row = static_cast<LocalIndex>(first + k);
      panel.offsets[k] = row < shard.end_row
                             ? shard.offsets[pattern.stored.slot(row) - shard.first_slot]
                             : shard.offsets.end()[-1];
    });
    panel.columns = shard.columns.data();
    if (!weights) continue;
    panel.values = matrix.block.values[i].data();
    if (weights == Type::f64) continue;
    panel.own_values = Buffer<std::byte>(panel.rows().entries() * sizeof(float));
    parallel_for(threads, panel.rows().entries(), [&](std::size_t at) {
      set_weight(panel, at, Type::f32, as<double>(panel.values)[at]);
    });
    panel.values = panel.own_values.data();
  }
  return adjacency;
}

// Each thread counts and then places the entries of some rows of the block, so those of a new row
// keep the order of the old rows.
template <class Ends>
Adjacency regroup(const MatrixData& matrix, LocalIndex vertices, std::optional<Type> weights,
                  Ends ends) {
  const Pattern& pattern = matrix.block.pattern;
  const Buffer<LocalIndex> rows = pattern.stored.list();
  const std::size_t parts = std::clamp<std::size_t>(pattern.entries() / (2 * to_size(vertices) + 1),
                                                    1, to_size(matrix.grid().threads()));
  std::vector<LocalIndex> starts{0};
  std::size_t done = 0;
  for (LocalIndex slot = 0; slot < rows.size(); ++slot) {
    if (done * parts >= pattern.entries() * starts.size()) starts.push_back(slot);
    done += pattern.row_at(slot).size();
  }
  starts.push_back(static_cast<LocalIndex>(rows.size()));
  std::vector<Buffer<LocalIndex>> cursors(starts.size() - 1);
  const auto for_each_entry = [&](auto visit) {
    parallel_tasks(matrix.grid().threads(), cursors.size(), [&](std::size_t part) {
      for (LocalIndex slot = starts[part]; slot < starts[part + 1]; ++slot) {
        const BlockRow row = row_at(matrix, slot);
        for (std::size_t at = 0; at < row.columns.size(); ++at) {
          const auto [vertex, neighbor] = ends(rows[slot], row.columns[at]);
          visit(cursors[part][vertex]++, vertex, neighbor, row, at);
        }
      }
    });
  };

  for (Buffer<LocalIndex>& counts : cursors) counts = Buffer<LocalIndex>(vertices);
  for_each_entry([](auto&&...) {});
  Buffer<LocalIndex> lengths(vertices);
  for (Buffer<LocalIndex>& counts : cursors) {
    for (LocalIndex v = 0; v < vertices; ++v) lengths[v] += std::exchange(counts[v], lengths[v]);
  }
  const std::size_t limit = weights ? matrix.panel_limit() : matrix.shard_limit();
  Adjacency adjacency = with_room(lengths, std::min<std::size_t>(limit, std::size_t{1} << 31),
                                  weights ? bytes_of(*weights) : 0);
  for_each_entry([&](LocalIndex before, LocalIndex vertex, LocalIndex neighbor, const BlockRow& row,
                     std::size_t at) {
    Panel& panel = panel_of(adjacency, vertex);
    const std::size_t to = panel.offsets[vertex - panel.first_row] + before;
    panel.own_columns[to] = neighbor;
    if (weights) set_weight(panel, to, *weights, as<double>(row.values)[at]);
  });
  return adjacency;
}

Adjacency adjacency_of(const LocalGraph& graph, bool by_source, std::optional<Type> weights) {
  const MatrixData& matrix = graph.matrix();
  if (!matrix.options.values) weights.reset();
  const LocalVertices& vertices = graph.vertices();
  const std::size_t entries = matrix.block.pattern.entries();
  const bool is_view = vertices.is_alone && entries > 0 && (!by_source || matrix.made_symmetric);
  const std::size_t bytes =
      (is_view ? 0 : sizeof(LocalIndex)) +
      (weights && (!is_view || weights != Type::f64) ? bytes_of(*weights) : 0);
  graph.grid().context().require_memory(static_cast<double>(entries * bytes), "listing the edges");
  return graph.grid().world().together([&] {
    if (is_view) return view_of(matrix, vertices.all, weights);
    return regroup(matrix, vertices.all, weights, [&](LocalIndex row, LocalIndex column) {
      const LocalIndex target = graph.targets().number_of(row);
      const LocalIndex source = graph.sources().number_of(column);
      return by_source ? std::pair(source, target) : std::pair(target, source);
    });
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
  for (const MirrorSide* side : {&targets_, &sources_}) {
    if (side->owners.size() == 1) continue;
    const auto local = grid().world().together([&] { return side->touched.indices(); });
    std::ranges::copy(global_indices(local, side->axis, side->owners, distribution),
                      &vertices_.indices[side->first]);
  }
}

Adjacency LocalGraph::incoming(std::optional<Type> weights) const {
  return adjacency_of(*this, false, weights);
}

Adjacency LocalGraph::outgoing(std::optional<Type> weights) const {
  return adjacency_of(*this, true, weights);
}

std::optional<LocalIndex> LocalGraph::find(Index index) const {
  const int rank = grid().world().rank();
  if (partition().owner(index) != rank) return std::nullopt;
  return vertices_.places[partition().position(index, rank)];
}

void LocalGraph::spread(std::span<LocalIndex> by_vertex) const {
  Router router(grid().world(), grid().threads());
  const auto ask = [&](std::size_t first, std::size_t count) {
    first += vertices_.own;
    const auto positions = router.send_positions(
        partition(), count, [&](std::size_t i) { return vertices_.indices[first + i]; });
    router.reply([&](std::size_t k) { return by_vertex[vertices_.places[positions[k]]]; },
                 [&](std::size_t i, LocalIndex value) { by_vertex[first + i] = value; });
  };
  in_batches(grid().world(), grid().threads(), vertices_.all - vertices_.own, ask);
}

void LocalGraph::collect(std::span<LocalIndex> by_vertex) const {
  Router router(grid().world(), grid().threads());
  const auto give = [&](std::size_t first, std::size_t count) {
    first += vertices_.own;
    const Index* indices = &vertices_.indices[first];
    const auto arrived = router.send(
        count, [&](std::size_t i) { return partition().owner(indices[i]); },
        [&](std::size_t i, int owner) {
          return std::array{partition().position(indices[i], owner), by_vertex[first + i]};
        });
    for (const auto& [position, value] : arrived) by_vertex[vertices_.places[position]] += value;
  };
  in_batches(grid().world(), grid().threads(), vertices_.all - vertices_.own, give);
}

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
