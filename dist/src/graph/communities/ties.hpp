#pragma once

#include "operators/whole_rows.hpp"

namespace skerry::detail {

/// How weights become whole numbers, whose sums are exact in any order.
struct TieScale {
  /// Collective. Throws an Error that names an edge whose weight is no strength.
  explicit TieScale(const Graph& graph);

  /// Whether all ties together fit 31 bits as they are. Otherwise they are scaled to about 61.
  bool is_narrow = true;
  std::array<double, 2> factors{1, 1};  ///< Their product may be beyond a double.
};

/// A graph in which each tie is in the rows of both its ends, and a loop is twice in its row.
template <class Sum>
struct Ties : WholeRows<Sum> {
  VertexArray<Sum> strengths;  ///< The sums of the rows, also for the ghosts.
};

/// Collective. Adds up the strengths on the host.
template <class Sum>
Ties<Sum> with_strengths(GraphEngine& engine, Courier& courier, WholeRows<Sum> graph);

/// Collective. The own vertices are the graph's, by place. Without a scale each distinct edge
/// weighs 1, so that two opposite ones make a tie of 2.
template <class Sum>
Ties<Sum> ties_of(const Graph& graph, Courier& courier, const TieScale* scale);

}  // namespace skerry::detail
