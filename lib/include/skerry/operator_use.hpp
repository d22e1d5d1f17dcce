#pragma once

namespace skerry {

enum class Operator {
  vertex_map,  ///< Also `filter`, `reduce` and `by_vertex`.
  advance,
  neighbor_reduce,
  relaxation,  ///< A call is a round.
};

/// How often one run of an algorithm calls an operator, which is all that the autotuner needs to
/// know of it. A rough guess will do.
struct OperatorUse {
  Operator kind;
  double calls = 0;
  double calls_per_level = 0;  ///< So many more for each level of a breadth-first search.
  /// How often all the calls together go through the graph; a `neighbor_reduce` does once a call.
  double passes = 1;
  double value_bytes = 4;   ///< Of the value that travels along an edge.
  double weight_bytes = 0;  ///< Of an edge's weight, if its step reads that.
};

}  // namespace skerry
