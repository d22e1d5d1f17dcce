#pragma once

#include <memory>

#include "skerry/devices.hpp"
#include "skerry/entries.hpp"
#include "skerry/matrix.hpp"
#include "skerry/plan.hpp"

namespace skerry {

/// A graph laid out by a plan, with its ids: one load that serves every algorithm. Of repeated
/// edges, paths take the lightest and PageRank the sum. Copies share everything. A call
/// communicates only where it says so.
class Graph {
 public:
  /// Collective. It keeps no reference to `edges`. Throws an Error unless they are square, or if
  /// the plan's grid, its device or the memory cannot be had.
  Graph(const Entries& edges, const Plan& plan);

  /// Collective. Throws the Error that a graph would, if the plan's grid or device cannot be had.
  /// Returns the device that this rank would get.
  static DeviceInfo require_feasible(const Context& context, const Plan& plan);

  const Context& context() const;
  const IdTable& ids() const;
  /// With the grid and the threads filled in.
  const Plan& plan() const;
  /// This rank's device.
  const DeviceInfo& device_info() const;

  Index vertices() const { return matrix().rows(); }
  /// Distinct edges, an undirected one counted once each way.
  Index edges() const { return matrix().entries(); }
  bool is_directed() const;

  /// Row v holds the edges into v, so that a product carries values along the edges. Of repeated
  /// edges it has the lightest.
  const Matrix<double>& matrix() const;

  // What follows is for algorithms, and is not promised.
  /// If so, it has not kept them.
  bool has_complex_weights() const;
  detail::Device& device() const;
  /// Collective. The transpose of this rank's block, made when it is first asked for.
  const detail::Pattern& outgoing() const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace skerry
