#pragma once

#include "skerry/detail/operator_calls.hpp"
#include "skerry/detail/operators/bound_step.hpp"
#include "skerry/graph.hpp"

namespace skerry {

/// A value for each vertex of a graph, which steps can use. T is `bool` or a number of 32 or 64
/// bits. It stays on the graph's device, with *ghosts* of the vertices that this rank's edges touch
/// on other ranks. It moves, but never copies by accident. Every call is collective.
template <detail::StepValue T>
class VertexArray {
 public:
  explicit VertexArray(const Graph& graph, T value = T{})
      : data_(detail::make_array(graph.engine(), detail::step_type_of<T>())) {
    fill(value);
  }

  /// With the values of a result of this graph. One that lies otherwise is an Error.
  template <class U>
  VertexArray(const Graph& graph, const VertexValues<U>& values)
      : data_(detail::make_array(graph.engine(), detail::step_type_of<T>())) {
    detail::write_array(data(), values.partition, [&](std::byte* bytes) {
      std::ranges::transform(values, detail::as<T>(bytes),
                             [](U value) { return static_cast<T>(value); });
    });
  }

  VertexArray(VertexArray&&) noexcept = default;
  VertexArray& operator=(VertexArray&&) noexcept = default;

  void fill(T value) { detail::fill_array(data(), detail::to_raw(value)); }

  /// These are for a vertex that all ranks name, and are meant for a few.
  void set(const Vertex& vertex, T value) {
    detail::set_in_array(data(), vertex, detail::to_raw(value));
  }
  auto at(const Vertex& vertex) const {
    return detail::from_raw<std::remove_const_t<T>>(detail::read_in_array(data(), vertex));
  }

  // For the operators; not promised.
  explicit VertexArray(detail::SharedArray data) : data_(std::move(data)) {}
  detail::GhostedArray& data() const { return static_cast<detail::GhostedArray&>(*data_); }
  auto slot() { return slot_as<T>(); }
  auto slot() const { return slot_as<const T>(); }

 private:
  template <class U>
  detail::ArraySlot<U> slot_as() const {
    detail::ArraySlot<U> slot = detail::ArrayRef<U>{data_.get()}.slot();
    slot.capture.variable = &data_;
    return slot;
  }

  std::shared_ptr<detail::VertexData> data_;
};

/// Each vertex's index. The graph keeps them.
inline VertexArray<const Index> indices_of(const Graph& graph) {
  return VertexArray<const Index>(detail::index_array(graph.engine()));
}

/// Gives each ghost its owner's value. Only `visit_rows` and `visit_edges` need that done for them.
template <class T>
void sync(const VertexArray<T>& array) {
  detail::sync_array(array.data(), std::nullopt);
}

/// First reduces the ghosts' values into their owners'.
template <Reduction How, class T>
void sync(VertexArray<T>& array) {
  static_assert(is_common(How) && sizeof(T) > 1);
  detail::sync_array(array.data(), How);
}

/// to[v] = from[pointers[v]], whichever rank has that vertex. A pointer is an index, and `to` keeps
/// its value where one is negative. `to` must be neither of the others. One beyond the graph is an
/// Error.
template <class T>
void fetch(const VertexArray<T>& from, const VertexArray<Index>& pointers,
           VertexArray<std::remove_const_t<T>>& to) {
  detail::fetch_array(from.data(), pointers.data(), to.data());
}

}  // namespace skerry
