#pragma once

#include "skerry/detail/operator_calls.hpp"
#include "skerry/sssp.hpp"

namespace skerry::detail {

/// What the options of shortest paths come to on a graph.
struct PathSettings {
  SsspVariant variant;
  bool is_scheduled;
  bool has_negative;
  bool may_overflow;
  std::optional<double> bucket_width{};
  std::optional<double> reach{};  ///< As in a Cutoff.
};

/// Collective. Throws the Errors that `Sssp` promises.
PathSettings path_settings(const Graph& graph, const SsspOptions& options);

/// Collective. Edges whose weights are rounded up to floats, since rounding one down could make a
/// cycle negative. They can only be pulled along, or else only be pushed along.
EdgeView rounded_up(const Graph& graph, bool pulled);

}  // namespace skerry::detail
