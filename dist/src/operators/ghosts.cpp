#include "operators/ghosts.hpp"

#include "operators/words.hpp"
#include "skerry/detail/require.hpp"

namespace skerry::detail {
namespace {

Extent bytes_for(Extent items, const VertexData& data) {
  const std::size_t bytes = bytes_of(data.type);
  return {items.offset * bytes, items.count * bytes};
}

// packed[i] = array[list[i]].
void pack(GraphEngine& engine, VertexData& array, const Array<LocalIndex>& list, std::size_t count,
          VertexData& packed) {
  with_words(array.type, [&]<class T>(T) {
    const ArrayRef<const T> words{&array};
    const auto step = SKERRY_VERTEX((words), { return words[v]; });
    const MapCall call{.step = step.template code<T>(true),
                       .list = &list,
                       .items = {0, count},
                       .stored = &packed.values};
    engine.run("pack", call, MapLoop(map_loop_of<ToArray<T>>(step)));
  });
}

// The reverse. A device gives a step its `value` in the type of the data, and not as words.
void unpack(GraphEngine& engine, const VertexData& packed, const Array<LocalIndex>& list,
            Extent items, VertexData& array) {
  const auto unpack_as = [&]<class T>(T) {
    const ArrayRef<T> target{&array};
    const auto step = SKERRY_VERTEX((target), { target[v] = value; });
    const MapCall call{step.template code<void>(true), &list, items, &packed};
    engine.run("unpack", call, MapLoop(map_loop_of<ToNothing, T>(step)));
  };
  array.type == StepType::boolean ? unpack_as(bool{}) : with_number(array.type, unpack_as);
}

// Sends a message about each of some vertices, with its values in the route's arrays. What arrives
// then replaces the route's items from `first` on.
void exchange_items(SparseRoute& route, const VertexList& about, std::size_t first) {
  {
    const Extent items{0, about.count};
    const auto vertices = about.items.read(items);
    std::vector<HostView<const std::byte>> values;
    for (const VertexData& data : route.values)
      values.push_back(data.values.read(bytes_for(items, data)));
    route.exchange.prepare_each(
        std::span<const LocalIndex>(vertices), [&](const LocalIndex& vertex) {
          route.exchange.post(vertex, [&](std::byte* payload) {
            for (std::size_t k = 0; k < values.size(); ++k) {
              const std::size_t bytes = bytes_of(route.values[k].type);
              payload = std::copy_n(&values[k][to_size(&vertex - vertices.data()) * bytes], bytes,
                                    payload);
            }
          });
        });
  }
  const Extent arrived{first, route.exchange.deliver()};
  route.vertices.count = arrived.end();
  const auto vertices = route.vertices.items.write(arrived);
  std::vector<HostView<std::byte>> values;
  for (VertexData& data : route.values)
    values.push_back(data.values.write(bytes_for(arrived, data)));
  std::size_t i = 0;
  route.exchange.for_each_arrival([&](LocalIndex vertex, LocalIndex, const std::byte* payload) {
    for (std::size_t k = 0; k < values.size(); ++k) {
      const std::size_t bytes = bytes_of(route.values[k].type);
      std::copy_n(std::exchange(payload, payload + bytes), bytes, &values[k][i * bytes]);
    }
    vertices[i++] = vertex;
  });
}

void expand(GhostedArray& array, BlockSide side, Transfers& transfers, bool waits) {
  GraphEngine& engine = array.engine;
  const GhostSide& ghosts = engine.local().side(side);
  GhostState& state = array.ghosts.at(to_size(side));
  if (!ghosts.is_remote() || state.are_current) return;
  VertexData& packed = engine.scratch(side, array.type);
  pack(engine, array, engine.ghosted_places(side), ghosts.places.size(), packed);
  engine.rounds().communicate("expand", [&] {
    const auto of_places = packed.values.read({0, packed.values.size()});
    const auto of_ghosts = array.values.write(bytes_for(ghosts.numbers(), array));
    ghosts.expand(of_places.data(), of_ghosts.data(), bytes_of(array.type), transfers);
    if (waits) transfers.wait();
  });
  state = {true, std::nullopt};
}

// Visits the arrays that an edge's step may read at an `end`, if that has ghosts.
void for_each_read(const StepCode& term, std::string_view end, BlockSide side,
                   FunctionRef<void(GhostedArray&)> visit) {
  for (const Capture& capture : term.captures) {
    if (capture.array != nullptr) require_settled(array_of(capture));
  }
  for (std::size_t i = 0; i < term.captures.size(); ++i) {
    if (term.captures[i].array == nullptr) continue;
    GhostedArray& array = array_of(term.captures[i]);
    if (array.engine.local().side(side).is_remote() && term.may_read_at(i, end)) visit(array);
  }
}

}  // namespace

void fill_items(GraphEngine& engine, VertexData& array, const Array<LocalIndex>* list, Extent items,
                RawValue value) {
  with_words(array.type, [&]<class T>(T) {
    const ArrayRef<T> words{&array};
    const auto word = from_raw<T>(value);
    const auto step = SKERRY_VERTEX((words, word), { words[v] = word; });
    engine.run("fill", MapCall{step.template code<void>(true), list, items},
               MapLoop(map_loop_of<ToNothing>(step)));
  });
}

void require_settled(const GhostedArray& array) {
  require(!array.is_in_search,
          "until a Relaxation has ended, only the steps of vertices may read its values");
}

void note_writes(const StepCode& step, bool writes_ghosts) {
  for (const Capture& capture : step.captures) {
    if (capture.array == nullptr || !step.writes(capture)) continue;
    for (GhostState& state : array_of(capture).ghosts)
      state = {false, writes_ghosts ? std::nullopt : state.all_hold};
  }
}

void expand_all(GhostedArray& array, BlockSide side) {
  Transfers transfers(array.engine.local().side(side).owners);
  expand(array, side, transfers, true);
}

void expand_all(const StepCode& term, std::string_view end, BlockSide side) {
  for_each_read(term, end, side, [&](GhostedArray& array) { expand_all(array, side); });
}

void start_expanding(const StepCode& term, std::string_view end, BlockSide side, Transfers& open) {
  for_each_read(term, end, side, [&](GhostedArray& array) {
    open.wait();  // Arrays of one type are packed into the same room.
    expand(array, side, open, false);
  });
}

void fold_all(GraphEngine& engine, VertexData& array, BlockSide side, Reduction how) {
  const GhostSide& ghosts = engine.local().side(side);
  if (!ghosts.is_remote()) return;
  VertexData& packed = engine.scratch(side, array.type);
  const Array<LocalIndex>& places = engine.ghosted_places(side);
  engine.rounds().communicate("fold", [&] {
    ghosts.fold(array.values.read(bytes_for(ghosts.numbers(), array)).data(),
                packed.values.write({0, packed.values.size()}).data(), bytes_of(array.type));
  });
  with_number(array.type, [&]<class T>(T) {
    const ArrayRef<T> own{&array};
    const bool adds = how == Reduction::sum;
    const bool lowers = how == Reduction::min;
    const auto step = SKERRY_VERTEX((own, adds, lowers), {
      own[v] = adds ? own[v] + value : lowers ? min(own[v], value) : max(own[v], value);
    });
    // Two ranks may both have a ghost of one vertex, so they come one after the other.
    for (const Extent part : ghosts.by_holder) {
      engine.run("fold", MapCall{step.template code<void>(true), &places, part, &packed},
                 MapLoop(map_loop_of<ToNothing, T>(step)));
    }
  });
}

const VertexList& expand_some(GraphEngine& engine, const VertexList& own, BlockSide side,
                              const std::vector<GhostedArray*>& arrays) {
  if (!engine.local().side(side).is_remote()) return own;
  std::vector<StepType> types(arrays.size());
  std::ranges::transform(arrays, types.begin(), &GhostedArray::type);
  SparseRoute& route = engine.route(side, false, types);
  for (std::size_t k = 0; k < arrays.size(); ++k)
    pack(engine, *arrays[k], own.items, own.count, route.values[k]);
  engine.rounds().communicate("expand", [&] {
    std::ranges::copy(own.items.read({0, own.count}),
                      route.vertices.items.write({0, own.count}).begin());
    exchange_items(route, own, own.count);
  });
  for (std::size_t k = 0; k < arrays.size(); ++k) {
    unpack(engine, route.values[k], route.vertices.items,
           {own.count, route.vertices.count - own.count}, *arrays[k]);
    arrays[k]->ghosts.at(to_size(side)).all_hold.reset();
  }
  return route.vertices;
}

Arrivals fold_some(GhostedArray& array, const VertexList& ghosts, BlockSide side, RawValue blank) {
  GraphEngine& engine = array.engine;
  SparseRoute& route = engine.route(side, true, {array.type});
  pack(engine, array, ghosts.items, ghosts.count, route.values.front());
  fill_items(engine, array, &ghosts.items, {0, ghosts.count}, blank);
  engine.rounds().communicate("fold", [&] { exchange_items(route, ghosts, 0); });
  return {route.vertices, route.values.front()};
}

}  // namespace skerry::detail
