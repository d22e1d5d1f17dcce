#include "skerry/subgraph.hpp"

#include "files/ids/id_piece.hpp"
#include "layout/sound_entries.hpp"
#include "operators/engine.hpp"
#include "skerry/components.hpp"
#include "skerry/cores.hpp"

namespace skerry {

using namespace detail;

namespace {

// The members' new indices, which keep their order, lie as the ids do.
struct Renumbering {
  Renumbering(const IdTable& ids, const VertexValues<Index>& members)
      : ranges(ranges_of(ids)), world(ids.context().world()) {
    indices = world.together([&] { return Buffer<Index>(ranges.piece_size(world.rank())); });
    Router router(world, ids.context().threads());
    in_batches(world, ids.context().threads(), indices.size(),
               [&](std::size_t first, std::size_t length) {
                 router.fetch(
                     members.partition, members.piece.data(),
                     [&](std::size_t i) { return ranges.index(world.rank(), first + i); },
                     std::span(&indices[first], length));
               });
    count = indices.size() - to_size(std::ranges::count(indices, 0));
    auto next = static_cast<Index>(world.sum_before(count));
    for (Index& index : indices) index = index != 0 ? next++ : unreached;
  }

  IdTable kept_of(const IdTable& ids) const {
    const IdPiece* old = ids.piece();
    auto piece = std::make_shared<IdPiece>(
        IdPiece{old != nullptr ? old->kind : IdKind::signed_numbers, ranges_of(world, count)});
    world.together([&] {
      std::string names;
      piece->numbers = Buffer<std::int64_t>(ids.has_names() ? 0 : count);
      for (std::size_t i = 0, kept = 0; i < indices.size(); ++i) {
        if (indices[i] == unreached) continue;
        if (ids.has_names()) {
          names.append(old->names[i]) += '\n';
        } else {
          piece->numbers[kept++] =
              old != nullptr ? old->numbers[i] : ids.first() + ranges.index(world.rank(), i);
        }
      }
      piece->names = NameList(Buffer<char>(std::span<const char>(names)));
    });
    return {ids.context(), std::move(piece)};
  }

  Partition ranges;
  Communicator world;
  Buffer<Index> indices;
  std::size_t count = 0;
};

// Its edges, with what their repeats add. An undirected one is there once.
Entries tuples_of(const Graph& graph) {
  const LocalGraph& local = graph.engine()->local();
  const Buffer<Index>& indices = local.vertices().indices;
  const bool is_symmetric = local.matrix().made_symmetric;
  const Adjacency incoming = local.incoming(Type::f64);
  Entries edges{graph.context(), graph.vertices(), graph.vertices(),
                is_symmetric ? Symmetry::symmetric : Symmetry::general};
  edges.ids = graph.ids();
  graph.context().world().together([&] {
    std::vector<Tuple> tuples;
    std::vector<double> weights;
    const auto add = [&](LocalIndex to, std::size_t at, const double* weight) {
      const Tuple edge(indices[incoming.neighbors(to)[at]], indices[to]);
      if (is_symmetric && edge.row() < edge.column()) return;
      tuples.push_back(edge);
      if (weight != nullptr) weights.push_back(*weight);
    };
    for (LocalIndex to = 0; to < local.vertices().targets; ++to) {
      const auto* row = incoming.weights<double>(to);
      for (std::size_t at = 0; at < incoming.neighbors(to).size(); ++at)
        add(to, at, row != nullptr ? row + at : nullptr);
    }
    for (const std::vector<Surplus>& band : local.surplus_in(incoming)) {
      for (const auto& [to, at, value] : band) {
        // Negative repeats add up to less than the lightest, and serve no algorithm.
        if (value >= incoming.weights<double>(to)[at]) add(to, at, &value);
      }
    }
    edges.tuples = Buffer<Tuple>(std::span<const Tuple>(tuples));
    if (local.matrix().options.values)
      edges.values = Buffer<double>(std::span<const double>(weights));
    if (graph.has_complex_weights()) edges.values = Buffer<Complex>(tuples.size());
  });
  return edges;
}

template <class Test>
VertexValues<Index> members_where(const VertexValues<Index>& values, Test test) {
  const Grid& grid = values.distribution()->grid();
  auto members = grid.world().together([&] { return Buffer<Index>(values.size()); });
  std::ranges::transform(values, members.begin(), test);
  return {grid, values.ids(), values.partition, members};
}

}  // namespace

Entries subgraph(const Entries& edges, const VertexValues<Index>& members) {
  require(edges.rows == edges.columns && members.partition.size() == edges.rows &&
              edges.ids.size() == edges.rows,
          "a subgraph's members need a value for each of the graph's vertices");
  require_sound(edges);
  const Context& context = edges.context;
  const Communicator& world = context.world();
  const Renumbering renumbering(edges.ids, members);
  const IdTable ids = renumbering.kept_of(edges.ids);
  Entries kept{context, ids.size(), ids.size(), edges.symmetry};
  kept.ids = ids;
  context.require_memory(
      static_cast<double>(edges.tuples.size() * (sizeof(Tuple) + sizeof(double))), "the subgraph");
  std::visit(
      [&]<class Kind>(const Kind& values) {
        constexpr bool has_values = !std::same_as<Kind, std::monostate>;
        Kind own;
        world.together([&] {
          kept.tuples = Buffer<Tuple>(edges.tuples.size());
          if constexpr (has_values) own = Kind(values.size());
        });
        std::size_t count = 0;
        Router router(world, context.threads());
        in_batches(world, context.threads(), edges.tuples.size(),
                   [&](std::size_t first, std::size_t length) {
                     context.progress(
                         "keeping edges",
                         static_cast<double>(first) / static_cast<double>(edges.tuples.size() + 1));
                     auto ends = world.together([&] { return Buffer<Index>(2 * length); });
                     const auto end_at = [&](std::size_t i) {
                       const Tuple edge = edges.tuples[first + i / 2];
                       return i % 2 == 0 ? edge.row() : edge.column();
                     };
                     router.fetch(renumbering.ranges, renumbering.indices.data(), end_at,
                                  std::span<Index>(ends));
                     for (std::size_t i = 0; i < length; ++i) {
                       if (std::min(ends[2 * i], ends[2 * i + 1]) == unreached) continue;
                       if constexpr (has_values) own[count] = values[first + i];
                       kept.tuples[count++] = {ends[2 * i], ends[2 * i + 1]};
                     }
                   });
        kept.tuples.truncate(count);
        if constexpr (has_values) own.truncate(count);
        kept.values = std::move(own);
      },
      edges.values);
  return kept;
}

Graph subgraph(const Graph& graph, const VertexValues<Index>& members) {
  return {subgraph(tuples_of(graph), members), graph.plan()};
}

VertexValues<Index> largest_group(const Context& context, const VertexValues<Index>& labels) {
  const auto largest = top(context, component_sizes(context, labels), 1);
  return members_where(labels, [&](Index label) { return label == largest.front().vertex; });
}

VertexValues<Index> largest_component(const Graph& graph) {
  return largest_group(graph.context(), components(graph));
}

VertexValues<Index> k_core(const Graph& graph, Index k) {
  return members_where(cores(graph), [k](Index core) { return core >= k; });
}

VertexValues<Index> listed_vertices(const Graph& graph, std::span<const Index> indices) {
  const Communicator& world = graph.context().world();
  const Partition& partition = graph.distribution().partition();
  auto members = world.together([&] {
    for (const Index index : indices) require_vertex(index, graph.vertices());
    return Buffer<Index>(partition.piece_size(world.rank()));
  });
  Router router(world, graph.context().threads());
  for (const LocalIndex position :
       router.send_positions(partition, indices.size(), [&](std::size_t i) { return indices[i]; }))
    members[position] = 1;
  return {graph.grid(), graph.ids(), partition, members};
}

}  // namespace skerry
