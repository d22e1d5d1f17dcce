#pragma once

#include <span>

#include "skerry/operators.hpp"

namespace skerry {

/// Copies of a graph side by side, which share its edges, so that many searches can run as one. A
/// step sees each copy of a vertex as a vertex of its own, and an edge stays within its lane. They
/// serve `advance`, `vertex_map`, `filter` and `reduce`; any other operator is an Error. Every call
/// but the accessors is collective.
class Lanes {
 public:
  /// As many as are `wanted`, rounded up to a power of two; or fewer, if arrays with so many
  /// `bytes` for each vertex would crowd the memory.
  Lanes(const Graph& graph, std::size_t wanted, double bytes);

  std::size_t size() const { return std::size_t{1} << bits_; }

  /// The vertices of all lanes.
  Frontier all() const { return Frontier::all_of(engine_); }
  /// The vertex `indices[k]` in each lane k. Too many, or one beyond the graph, are an Error.
  Frontier one_in_each(std::span<const Index> indices) const;

  template <class Weight = void>
  Edges<Weight> edges() const {
    return Edges<Weight>({engine_, detail::step_type_of<Weight>()});
  }

  template <class T>
  VertexArray<T> array(T value = T{}) const {
    VertexArray<T> made(detail::make_array(engine_, detail::step_type_of<T>()));
    made.fill(value);
    return made;
  }

  /// Adds each vertex's values in all lanes to its sum, in an array of the graph itself.
  void add_up(const VertexArray<double>& values, VertexArray<double>& sums) const;

 private:
  detail::SharedEngine graph_;
  LocalIndex bits_;
  detail::SharedEngine engine_;
};

}  // namespace skerry
