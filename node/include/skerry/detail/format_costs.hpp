#pragma once

#include "skerry/plan.hpp"

// What the CPU's layouts ask of a thread, whatever the matrix. A product picks its block sizes from
// this, and the autotuner its variant.
namespace skerry::detail {

/// For one stored entry, without the reads of x.
struct EntryCost {
  double index_bytes;
  double operations;

  /// Streaming and computing overlap, but not wholly.
  double seconds(double value_bytes, const CostFigures& figures) const;
};

// A `mirrored` entry also serves as its mirror image.

EntryCost csr_cost(double row_length, double column_bytes, bool mirrored);
/// With so many `blocks` for each entry, of which the share `full` has no hole.
EntryCost bitmask_cost(BlockShape shape, double blocks, double full, bool mirrored);
/// With `fill` entries in a run.
EntryCost diagonals_cost(double fill, bool mirrored);

}  // namespace skerry::detail
