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

/// Collective. Runs a step for each `v` below `count`, which may use arrays anywhere.
template <class Step>
void map_local(GraphEngine& engine, std::size_t count, const Step& step) {
  const MapCall call{step.template code<void>(true), nullptr, {0, count}};
  engine.run("map", call, MapLoop(map_loop_of<ToNothing>(step)));
  note_writes(call.step, true);
}

/// The host's loan of a whole array.
template <class T>
HostView<const T> read_local(const VertexArray<T>& array) {
  const Array<std::byte>& bytes = array.data().values;
  return {as<T>(bytes.data()), bytes.memory(), {0, bytes.size() / sizeof(T)}, Access::read};
}

template <class T>
HostView<T> update_local(VertexArray<T>& array) {
  Array<std::byte>& bytes = array.data().values;
  return {as<T>(bytes.data()), bytes.memory(), {0, bytes.size() / sizeof(T)}, Access::update};
}

}  // namespace skerry::detail
