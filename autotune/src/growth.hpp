#pragma once

#include "skerry/entries.hpp"

namespace skerry::autotune {

/// Collective. `Features::growth` around a few random vertices, from two passes over the tuples.
double sample_growth(const Entries& edges, double mean_degree);

}  // namespace skerry::autotune
