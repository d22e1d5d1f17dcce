#pragma once

#include <memory>
#include <optional>

#include "skerry/arrays.hpp"
#include "skerry/devices.hpp"
#include "skerry/entries.hpp"
#include "skerry/matrix.hpp"
#include "skerry/plan.hpp"

namespace skerry {
namespace detail {
class GraphEngine;
}

/// A graph laid out by a plan, with its ids: one load that serves every algorithm. Of repeated
/// edges, paths take the lightest and PageRank the sum. Copies share everything. A call
/// communicates only where it says so.
class Graph {
 public:
  /// Collective. It keeps no reference to `edges`. Throws an Error unless they are square, or if
  /// the plan's grid, its device or the memory cannot be had.
  Graph(const Entries& edges, const Plan& plan);

  /// Collective. The graph of `from_csr`, with as many vertices as all ranks have rows. For one
  /// search on one rank, it is a plain copy of arrays whose rows are sorted and have no repeats.
  template <class I>
  Graph(const Context& context, CsrView<I> mine, const Plan& plan);

  /// Collective. The graph in which entry (i, j) is the edge i → j, by the matrix's plan. It is
  /// undirected if the matrix is symmetric, and has the ids from 0 unless it is given others.
  template <ValueType T>
  explicit Graph(const Matrix<T>& adjacency, const std::optional<IdTable>& ids = {})
      : Graph(edges_of(*adjacency.data(), ids), adjacency.grid().plan()) {}

  /// Collective. Throws the Error that a graph would, if the plan's grid or device cannot be had.
  /// Returns the device that this rank would get.
  static DeviceInfo require_feasible(const Context& context, const Plan& plan);

  const Context& context() const;
  const IdTable& ids() const;
  /// With the grid and the threads filled in.
  const Plan& plan() const;
  /// This rank's device.
  const DeviceInfo& device_info() const;

  Index vertices() const { return distribution().size(); }
  /// Distinct edges, an undirected one counted once each way.
  Index edges() const;
  bool is_directed() const;

  /// Row v holds the edges into v, so that a product carries values along the edges. Of repeated
  /// edges it has the lightest.
  const Matrix<double>& matrix() const;

  /// Collective. A new matrix whose entry (i, j) is the edge i → j, laid out as `matrix()` is.
  Matrix<double> adjacency() const;

  /// Collective. This graph if it is undirected. Otherwise a copy with each edge both ways and
  /// without weights, which this one keeps.
  Graph undirected() const;

  // What follows is for algorithms, and is not promised.

  /// Collective. The same by another plan, which is a copy that is not kept unless they lie alike.
  Graph undirected(const Plan& plan) const;

  /// Collective. This graph if each rank holds the vertices that it owns, or else such a copy,
  /// which has only the lightest of repeated edges.
  Graph with_owners() const;

  /// Collective. What the operators share, made when it is first asked for.
  const std::shared_ptr<detail::GraphEngine>& engine() const;
  /// If so, it has not kept them.
  bool has_complex_weights() const;
  const Grid& grid() const { return distribution().grid(); }
  const Distribution& distribution() const;
  detail::Device& device() const;
  /// Whether it has only the edges out of each vertex so far, which is all that its plan needs.
  bool lacks_matrix() const;
  /// Collective. The transpose of this rank's block, made when it is first asked for.
  const detail::Pattern& outgoing() const;

 private:
  static Entries edges_of(const detail::MatrixData& matrix, const std::optional<IdTable>& ids);

  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace skerry
