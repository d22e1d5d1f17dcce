#pragma once

#include <memory>

#include "layout/device_tuples.hpp"
#include "skerry/detail/degrees.hpp"
#include "skerry/distribution.hpp"

namespace skerry::detail {

/// Collective. The distribution that the order in the grid's plan gives the indices at these ends
/// of the tuples.
std::shared_ptr<const Distribution> place(const Grid& grid, const Entries& entries, Ends ends,
                                          DeviceTuples& on_device);

}  // namespace skerry::detail
