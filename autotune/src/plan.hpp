#pragma once

#include <vector>

#include "skerry/candidates.hpp"

namespace skerry::autotune {

/// Collective. The candidates for the present job, on rank 0 alone.
std::vector<Candidate> present_candidates(const Context& context, const Features& features,
                                          Kernel kernel, const PlanOptions& given);

}  // namespace skerry::autotune
