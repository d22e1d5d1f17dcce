#pragma once

#include <functional>
#include <memory>
#include <span>

#include "skerry/detail/degrees.hpp"
#include "skerry/detail/pattern.hpp"
#include "skerry/distribution.hpp"

// How indices get their places, and how a block's rows get back to their owners.
namespace skerry::detail {

/// Collective. The distribution that the order in the grid's plan gives the indices at these ends
/// of the tuples.
std::shared_ptr<const Distribution> place(const Grid& grid, const Entries& entries, Ends ends);

/// A stored row of a block, as its owner hears of it.
struct StoredRow {
  LocalIndex place;
  LocalIndex length;
};

/// Called with a rank, and some of this rank's places that the rank stores.
using HearStoredRows = std::function<void(int, std::span<const StoredRow>)>;

/// Collective. `owners` are the ranks whose pieces make up the rows of `pattern`. Returns the
/// global index of each stored row, by slot, and lets each owner `hear` who stores its places.
Buffer<Index> meet_owners(const Pattern& pattern, const Communicator& owners,
                          const Distribution& distribution, int threads,
                          const HearStoredRows& hear = {});

}  // namespace skerry::detail
