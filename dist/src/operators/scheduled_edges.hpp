#pragma once

#include "skerry/detail/arithmetic_code.hpp"
#include "skerry/detail/operator_calls.hpp"

namespace skerry::detail {

/// Collective. The same edges for a `neighbor_reduce` that is a product over a semiring, which then
/// goes by the schedule in the graph's plan. They keep no reference to the list `incoming`.
EdgeView with_schedule(EdgeView edges, const Adjacency& incoming, const SemiringCode& code);

}  // namespace skerry::detail
