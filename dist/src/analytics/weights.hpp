#pragma once

#include <optional>
#include <string>

#include "analytics/local_graph.hpp"

// Both are collective.
namespace skerry::detail {

/// Some edge whose weight is of a kind, as "the edge from 3 to 5 has the weight -1".
std::optional<std::string> find_weight(const LocalGraph& graph, const IdTable& ids,
                                       bool (*is_of_kind)(double));

/// A width at which few vertices of a bucket shorten each other's paths.
double choose_bucket_width(const LocalGraph& graph);

}  // namespace skerry::detail
