#pragma once

#include "communication/transfers.hpp"
#include "operators/engine.hpp"

// How an array's values get between owners and ghosts. All is collective, and on a side that has
// no other rank it costs nothing.
namespace skerry::detail {

/// array[v] = value for some items of a list, or without one for some vertices.
void fill_items(GraphEngine& engine, VertexData& array, const Array<LocalIndex>* list, Extent items,
                RawValue value);

/// Throws an Error if a search needs the ghosts as they are.
void require_settled(const GhostedArray& array);

/// Notes that a step has run, which has left the ghosts as they were unless it `writes_ghosts`.
void note_writes(const StepCode& step, bool writes_ghosts);

/// Makes all ghosts of a side current.
void expand_all(GhostedArray& array, BlockSide side);

/// Does that for the arrays that an edge's step may read at an `end`.
void expand_all(const StepCode& term, std::string_view end, BlockSide side);

/// The same on the CPU, but the last array may still be on its way when it returns.
void start_expanding(const StepCode& term, std::string_view end, BlockSide side, Transfers& open);

/// Reduces the values of all ghosts of a side into their owners'.
void fold_all(GraphEngine& engine, VertexData& array, BlockSide side, Reduction how);

/// Returns some own vertices and their ghosts on a side, which get their values in the `arrays`.
const VertexList& expand_some(GraphEngine& engine, const VertexList& own, BlockSide side,
                              const std::vector<GhostedArray*>& arrays);

/// Sends the values of some ghosts to their owners, and leaves them `blank`. Returns what arrives.
Arrivals fold_some(GhostedArray& array, const VertexList& ghosts, BlockSide side, RawValue blank);

}  // namespace skerry::detail
