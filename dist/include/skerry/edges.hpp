#pragma once

#include "skerry/detail/operator_calls.hpp"
#include "skerry/graph.hpp"

namespace skerry {

/// A graph's edges, as an operator follows them: each leads `from` a vertex `to` another, and an
/// undirected one does so both ways. Steps get a `weight` if Weight is `float` or `double`; it is 1
/// if the graph has none.
///
/// The lists behind them are made when an operator first needs them. The graph keeps those on its
/// device, for all its algorithms.
template <class Weight = void>
class Edges {
  static_assert(std::is_void_v<Weight> || std::floating_point<Weight>);

 public:
  /// Collective.
  explicit Edges(const Graph& graph) : view_{graph.engine(), detail::step_type_of<Weight>()} {}

  /// The same edges, with `from` and `to` exchanged.
  Edges reversed() const { return Edges(view_.reversed()); }

  // For the operators; not promised.
  explicit Edges(detail::EdgeView view) : view_(std::move(view)) {}
  const detail::EdgeView& view() const { return view_; }

 private:
  detail::EdgeView view_;
};

}  // namespace skerry
