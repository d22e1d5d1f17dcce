#pragma once

#include <array>
#include <memory>

#include "skerry/detail/operators/kernels.hpp"
#include "skerry/vertex_values.hpp"

// The operators for steps of any type. All are collective.
namespace skerry {
class Frontier;
}

namespace skerry::detail {

class GraphEngine;
class LocalProduct;
using SharedEngine = std::shared_ptr<GraphEngine>;

/// What is known of an array's ghosts on one side of a block.
struct GhostState {
  bool are_current = false;          ///< They have their owners' values.
  std::optional<RawValue> all_hold;  ///< One value, such as the blank of a reduction.
};

/// A VertexArray of any type. Every array that a step captures is one.
struct GhostedArray : VertexData {
  GraphEngine& engine;
  std::array<GhostState, 2> ghosts{};
  bool is_in_search = false;  ///< Its ghosts are then a Relaxation's working state.
};

/// It keeps the engine.
using SharedArray = std::shared_ptr<GhostedArray>;

/// With any values. By default there is one for each local vertex.
SharedArray make_array(const SharedEngine& engine, StepType type,
                       std::optional<std::size_t> count = {});
SharedArray index_array(const SharedEngine& engine);
void fill_array(GhostedArray& array, RawValue value);
void set_in_array(GhostedArray& array, const Vertex& vertex, RawValue value);
RawValue read_in_array(const GhostedArray& array, const Vertex& vertex);

/// Lets the host write the own values, by place or by their positions in a `partition`.
void write_array(GhostedArray& array, FunctionRef<void(std::byte*)> write);
void write_array(GhostedArray& array, const Partition& partition,
                 FunctionRef<void(std::byte*)> write);

void sync_array(GhostedArray& array, std::optional<Reduction> how);
void fetch_array(GhostedArray& from, GhostedArray& pointers, GhostedArray& to);

/// Edges of any type.
struct EdgeView {
  SharedEngine engine;
  StepType weight;
  bool is_reversed = false;
  /// These stand in for the graph's lists, for other weights than its own.
  std::shared_ptr<const Adjacency> own_incoming{};
  std::shared_ptr<const Adjacency> own_outgoing{};
  /// It stands in for a `neighbor_reduce`'s term, and multiplies that's first capture.
  std::shared_ptr<LocalProduct> product{};

  EdgeView reversed() const;
  const Adjacency& incoming() const;
  const Adjacency& outgoing() const;
};

/// These fill in the rest of the call.
void run_map(const Frontier& vertices, MapCall call, MapLoop loop);
Frontier run_filter(const Frontier& vertices, MapCall call, MapLoop loop);
void run_rows(const EdgeView& edges, MapCall call, MapLoop loop);
void run_visits(const EdgeView& edges, AdvanceCall call, AdvanceLoop loop);
Frontier run_advance(const EdgeView& edges, const Frontier& frontier, AdvanceCall call,
                     AdvanceLoop loop);

/// Returns how many rows have rested.
Index run_reduce(const EdgeView& edges, ReduceCall call, ReduceLoop loop, MapCall finish,
                 MapLoop finish_loop);

/// Room for a result by position, on the device.
VectorData make_result(GraphEngine& engine, Type type);
const IdTable& ids_of(const GraphEngine& engine);

/// Stores a step's results there, and waits for them. That ends a run's count of rounds.
void run_gather(GraphEngine& engine, MapCall call, MapLoop loop, VectorData& result);

}  // namespace skerry::detail
