#pragma once

#include "model/processor.hpp"

namespace skerry::autotune {

/// What each step of a search asks of a processor. The first seven are those of `BfsSteps`.
struct BfsDemands {
  Demand source, push, claim, word, probe, open, scan;
  Demand busy_word;       ///< A word of a pull that has an unvisited row.
  Demand shared_claim;    ///< What a claim costs on top, among threads that share the bitmap.
  Demand merged_word;     ///< Where each thread pushes into a bitmap of its own instead.
  Demand member;          ///< Each further thread of a team, whose data lies in other caches.
  Demand rescan_row;      ///< Top-down: a new row's search for its smallest parent.
  Demand rescan;          ///< Each of that row's entries.
  Demand stencil_vertex;  ///< Lockstep on a stencil.
  Demand stencil_edge;
  Demand thin_level;  ///< A level that a device runs without a launch of its own.
  Demand thin_edge;
  Demand kernel;   ///< Any kernel, however little it has to do.
  Demand pass;     ///< A word of a bitmap that is copied or counted.
  Demand unpack;   ///< A vertex in a frontier that has arrived.
  Demand accept;   ///< A discovery that is posted, and taken in by its owner.
  Demand finish;   ///< A vertex of the result.
  Demand reorder;  ///< What that costs on top under degree order.
};

/// Fitted to searches of inputs that the benchmarks do not use; docs/autotuner.md has the method.
extern const BfsDemands cpu_bfs_demands;
extern const BfsDemands device_bfs_demands;

}  // namespace skerry::autotune
