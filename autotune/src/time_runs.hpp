#pragma once

#include <functional>

#include "skerry/candidates.hpp"
#include "skerry/matrix.hpp"

namespace skerry::autotune {

/// Collective. The median time of so many calls that work on the matrix, with the traffic of one.
Measurement time_runs(const detail::MatrixData& matrix, int runs,
                      const std::function<void()>& work);

}  // namespace skerry::autotune
