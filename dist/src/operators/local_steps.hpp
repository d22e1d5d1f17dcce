#pragma once

#include "operators/ghosts.hpp"
#include "skerry/operators.hpp"

// For algorithms that work on a rank's block alone, as `visit_rows` does, and then join the ranks'
// results on the host.
namespace skerry::detail {

/// Collective. An array of any length with any values, which has no ghosts.
template <class T>
VertexArray<T> local_array(GraphEngine& engine, std::size_t count) {
  return VertexArray<T>(make_array(engine.shared_from_this(), step_type_of<T>(), count));
}

/// Collective. Those of the own vertices.
inline VertexArray<LocalIndex> positions_of(GraphEngine& engine) {
  const auto bytes = std::as_bytes(std::span(engine.vertices().positions));
  auto array = local_array<LocalIndex>(engine, engine.vertices().own);
  std::ranges::copy(bytes, array.data().values.write({0, bytes.size()}).begin());
  return array;
}

/// Collective. An empty list of anything that a step can take for a `v`.
inline VertexList local_list(GraphEngine& engine, std::size_t room) {
  const Grid& grid = engine.grid();
  return grid.world().together([&] { return VertexList{{grid.device(), room}}; });
}

/// Those of a list, or else all numbers below a count.
struct LocalItems {
  LocalItems(std::size_t count) : count(count) {}
  LocalItems(const VertexList& list) : list(&list.items), count(list.count) {}

  const Array<LocalIndex>* list = nullptr;
  std::size_t count;
};

/// Runs a step for each item as its `v`, which may use arrays anywhere. Here and below, only a
/// step's first run is collective.
template <class Step>
void map_local(GraphEngine& engine, LocalItems items, const Step& step) {
  const MapCall call{step.template code<void>(true), items.list, {0, items.count}};
  engine.run("map", call, MapLoop(map_loop_of<ToNothing>(step)));
  note_writes(call.step, true);
}

/// The same, and leaves in another list those for which it is true.
template <class Step>
void filter_local(GraphEngine& engine, LocalItems items, const Step& step, VertexList& kept) {
  kept.count = 0;
  const MapCall call{.step = step.template code<bool>(true),
                     .list = items.list,
                     .items = {0, items.count},
                     .kept = &kept};
  engine.run("filter", call, MapLoop(map_loop_of<ToList>(step)));
  note_writes(call.step, true);
}

template <class T>
std::size_t size_of(const VertexArray<T>& array) {
  return array.data().values.size() / sizeof(T);
}

/// The host's loan of a whole array.
template <class T>
HostView<const T> read_local(const VertexArray<T>& array) {
  const Array<std::byte>& bytes = array.data().values;
  return {as<T>(bytes.data()), bytes.memory(), {0, bytes.size() / sizeof(T)}, Access::read};
}

template <class T>
HostView<T> update_local(VertexArray<T>& array, Access access = Access::update) {
  Array<std::byte>& bytes = array.data().values;
  return {as<T>(bytes.data()), bytes.memory(), {0, bytes.size() / sizeof(T)}, access};
}

/// The host must write all of it that is to be read again.
template <class T>
HostView<T> write_local(VertexArray<T>& array) {
  return update_local(array, Access::write);
}

}  // namespace skerry::detail
