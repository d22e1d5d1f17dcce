#pragma once

#include "operators/local_graph.hpp"
#include "skerry/detail/product_kernels.hpp"
#include "skerry/detail/schedule/settings.hpp"

namespace skerry::detail {

/// Collective. The product that takes a value for each local vertex along the `incoming` edges, to
/// a sum for each target, by the schedule in the graph's plan. It keeps no reference to them.
std::unique_ptr<LocalProduct> schedule_edges(const LocalGraph& graph, const Adjacency& incoming,
                                             const SemiringCode& code);

}  // namespace skerry::detail
