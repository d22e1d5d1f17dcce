#include "layout/holders.hpp"
#include "operators/ghosts.hpp"
#include "operators/words.hpp"
#include "skerry/detail/require.hpp"

namespace skerry::detail {
namespace {

void note_own_write(GhostedArray& array) {
  for (GhostState& state : array.ghosts) state.are_current = false;
}

template <class T>
void fetch_on_device(GraphEngine& engine, VertexData& source, VertexData& at, VertexData& target) {
  GhostedArray& places = engine.place_array();
  const ArrayRef<const LocalIndex> place{&places};
  const ArrayRef<const Index> pointers{&at};
  const ArrayRef<const T> words{&source};
  const ArrayRef<T> fetched{&target};
  const auto step = SKERRY_VERTEX((words, pointers, place, fetched), {
    if (pointers[v] >= 0) fetched[v] = words[place[pointers[v]]];
  });
  engine.run("fetch", MapCall{step.template code<void>(true), nullptr, {0, engine.vertices().own}},
             MapLoop(map_loop_of<ToNothing>(step)));
}

template <class T>
void fetch_from_owners(GraphEngine& engine, const VertexData& source, const VertexData& at,
                       VertexData& target) {
  const Grid& grid = engine.grid();
  const LocalVertices& vertices = engine.vertices();
  const auto words = source.values.read({0, vertices.own * sizeof(T)});
  const auto pointer_bytes = at.values.read({0, vertices.own * sizeof(Index)});
  const auto fetched = target.values.update({0, vertices.own * sizeof(T)});
  Router router(grid.world(), grid.threads());
  in_batches(grid.world(), grid.threads(), vertices.own, [&](std::size_t first, std::size_t count) {
    const Index* pointers = as<Index>(pointer_bytes.data()) + first;
    const auto positions =
        send_to_holders(router, engine.local().distribution(), count, [&](std::size_t i) {
          return pointers[i] >= 0 ? pointers[i] : vertices.indices[first + i];
        });
    router.reply([&](std::size_t k) { return as<T>(words.data())[vertices.places[positions[k]]]; },
                 [&](std::size_t i, T word) {
                   if (pointers[i] >= 0) as<T>(fetched.data())[first + i] = word;
                 });
  });
}

}  // namespace

SharedArray make_array(const SharedEngine& engine, StepType type,
                       std::optional<std::size_t> count) {
  struct Owner {
    SharedEngine engine;
    GhostedArray array;
  };
  const Grid& grid = engine->grid();
  const std::size_t bytes = count.value_or(engine->vertices().all) * bytes_of(type);
  grid.context().require_memory(static_cast<double>(bytes), "an array of the vertices");
  const auto owner = grid.world().together([&] {
    return std::make_shared<Owner>(Owner{engine, {{{grid.device(), bytes}, type}, *engine}});
  });
  return {owner, &owner->array};
}

SharedArray index_array(const SharedEngine& engine) {
  return {engine, &engine->indices()};
}

void fill_array(GhostedArray& array, RawValue value) {
  fill_items(array.engine, array, nullptr, {0, array.engine.vertices().all}, value);
  array.ghosts.fill({true, value});
}

void set_in_array(GhostedArray& array, const Vertex& vertex, RawValue value) {
  require_plain(array.engine);
  const std::size_t bytes = bytes_of(array.type);
  if (const auto own = array.engine.local().find(array.engine.ids().index_of(vertex)))
    std::memcpy(array.values.write({*own * bytes, bytes}).data(), &value, bytes);
  note_own_write(array);
}

RawValue read_in_array(const GhostedArray& array, const Vertex& vertex) {
  GraphEngine& engine = array.engine;
  require_plain(engine);
  const Index index = engine.ids().index_of(vertex);
  const std::size_t bytes = bytes_of(array.type);
  RawValue value = 0;
  if (const auto own = engine.local().find(index))
    std::memcpy(&value, array.values.read({*own * bytes, bytes}).data(), bytes);
  engine.rounds().wait();
  return engine.grid().world().broadcast(value, engine.local().distribution().holder_of(index));
}

void write_array(GhostedArray& array, FunctionRef<void(std::byte*)> write) {
  write(array.values.write({0, array.engine.vertices().own * bytes_of(array.type)}).data());
  note_own_write(array);
}

void write_array(GhostedArray& array, const Partition& partition,
                 FunctionRef<void(std::byte*)> write) {
  const LocalGraph& graph = array.engine.local();
  const LocalVertices& vertices = graph.vertices();
  require(partition == graph.partition(),
          "these values are not spread over the ranks as the graph's vertices are");
  const std::size_t bytes = bytes_of(array.type);
  auto given =
      graph.grid().world().together([&] { return Buffer<std::byte>(vertices.own * bytes); });
  write(given.data());
  if (const Migration* migration = graph.distribution().migration())
    migration->to_holders(given.data(), bytes);
  write_array(array, [&](std::byte* by_place) {
    with_words(array.type, [&]<class T>(T) {
      for (LocalIndex place = 0; place < vertices.own; ++place)
        as<T>(by_place)[place] = as<T>(given.data())[vertices.positions[place]];
    });
  });
}

void sync_array(GhostedArray& array, std::optional<Reduction> how) {
  require_settled(array);
  for (const BlockSide side : block_sides) {
    if (!how) continue;
    fold_all(array.engine, array, side, *how);
    note_own_write(array);
  }
  for (const BlockSide side : block_sides) expand_all(array, side);
}

void fetch_array(GhostedArray& from, GhostedArray& pointers, GhostedArray& to) {
  GraphEngine& engine = to.engine;
  require_plain(engine);
  require_same(engine, from.engine);
  require_same(engine, pointers.engine);
  require(&to != &from && &to != &pointers, "fetch cannot write to an array that it reads");
  const ArrayRef<const Index> index{&pointers};
  const Index last = reduce<Reduction::max>(Frontier::all_of(engine.shared_from_this()),
                                            SKERRY_VERTEX((index), { return index[v]; }));
  if (last >= 0) require_vertex(last, engine.ids().size());
  with_words(to.type, [&]<class T>(T) {
    if (engine.vertices().is_alone) return fetch_on_device<T>(engine, from, pointers, to);
    engine.rounds().communicate("fetch", [&] { fetch_from_owners<T>(engine, from, pointers, to); });
  });
  note_own_write(to);
}

}  // namespace skerry::detail
