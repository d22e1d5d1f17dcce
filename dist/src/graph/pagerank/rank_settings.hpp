#pragma once

#include "skerry/pagerank.hpp"

// What PageRank's options come to.
namespace skerry::detail {

double tolerance_of(const PageRankOptions& options);
/// In exact arithmetic, these are enough for the tolerance.
int needed_iterations_of(const PageRankOptions& options);
int most_iterations_of(const PageRankOptions& options);

/// Throws an Error if the variant that is asked for cannot serve.
PageRankVariant choose_variant(const Graph& graph, const PageRankOptions& options);

/// Collective. The personal vertices, with weights that add up to 1. Throws an Error if one is no
/// vertex.
std::vector<VertexValue<double>> jumps_of(const PageRankOptions& options, const IdTable& ids);

}  // namespace skerry::detail
