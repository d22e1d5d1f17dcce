#pragma once

#include <limits>

#include "skerry/arrays.hpp"
#include "skerry/entries.hpp"
#include "skerry/graph500.hpp"

namespace skerry {

/// What can be planned for. `spmv` multiplies by a dense vector, and `spmsv` by a sparse one. The
/// features of `spgemm` are its first factor's, and `chain` has just its factors as `vertices`.
enum class Kernel {
  bfs,
  spmv,
  spmsv,
  transpose,
  spgemm,
  sptrsv,
  triangles,
  chain,
  sssp,
  pagerank,
  components,
  color,
  mis,
  apsp,
  operators,  ///< Any algorithm, by `Workload::operators`.
};

}  // namespace skerry

namespace skerry::autotune {

/// What a plan depends on, of a graph or a matrix. The defaults describe a random graph.
struct Features {
  double vertices = 0;  ///< Or rows.
  double entries = 0;   ///< After mirroring, with repeats.

  // The others follow the cost model, and are not promised.
  double degree_variation = 0;  ///< The standard deviation of the degrees over their mean.
  double locality = 0;          ///< The share of the entries within n / 16 of the diagonal.
  double band = 0;              ///< How far those lie from the diagonal, on average.
  /// How many times more vertices lie two edges from a vertex than one: 2 in a flat mesh, and about
  /// the degree in a random graph. Infinite where that is too many to count.
  double growth = std::numeric_limits<double>::infinity();
  bool directed = false;
  bool symmetric = false;  ///< Whether its values are known to be.
  double columns = 0;      ///< If they are not as many as the rows.
  /// The entries in a run along a diagonal of 32 rows, and in a block of 3 × 3, where there are
  /// any.
  double run_fill = 1;
  double block_fill = 1;
  bool negative_weights = false;
  bool weighted = false;  ///< Whether it has values.

  bool is_square() const { return columns == 0; }
  double width() const { return is_square() ? vertices : columns; }
};

/// Collective. Goes through the tuples a few times, and gives all ranks the same. It leaves out
/// those features that the kernel has no use for. Where a few `runs` would take hardly longer than
/// that, it guesses them from a sample.
Features features_of(const Entries& entries, Kernel kernel = Kernel::bfs,
                     double runs = std::numeric_limits<double>::infinity());

/// Collective. The same for the graph of some CSR arrays. A guess takes no copy of them.
template <class I>
Features features_of(const Context& context, CsrView<I> mine, Kernel kernel, double runs);

/// Those of Graph500's graph, which are known without making it.
Features features_of(const graph500::Problem& problem);

/// Those of an undirected graph that is as skewed as Graph500's. Each edge counts once.
Features features_of(double vertices, double edges);

}  // namespace skerry::autotune
