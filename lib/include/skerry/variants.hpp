#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "skerry/plan.hpp"

// The storage formats and algorithms of the matrix operations and the graph analytics.
namespace skerry {

enum class ProductVariant {
  csr,           ///< Rows shared out by entries, with 16-bit columns where they fit.
  csr_adaptive,  ///< OpenCL only. Short rows are grouped, and long rows split.
  csr5,          ///< Equal tiles of entries, with a segmented sum.
  bitmask,       ///< CPU only. Register blocks with a bit mask in place of stored zeros.
  csb,           ///< CPU only. Compressed sparse blocks in Z-order.
  symmetric,     ///< CPU only. One triangle of a symmetric matrix.
  diagonals,     ///< Masked runs along diagonals, which leaves a mesh nearly free of indices.
  sliced,        ///< Rows of similar length side by side.
  panels,  ///< CPU only. Tall blocks in the order of their rows, each with its stretch of x in the
           ///< cache.
};

/// Of a product with a sparse vector.
enum class Direction {
  push,  ///< Goes through the columns that the vector names.
  pull,  ///< Goes through all rows, and tests each entry.
};

enum class TransposeVariant {
  scan,    ///< Without atomics.
  atomic,  ///< Counts, scans and scatters with atomics, and then sorts each row.
  mirror,  ///< On OpenCL. Looks each entry's mirror image up, and scans if one is missing.
};

/// Of a product of two matrices. The first two differ in how they find room for the result.
enum class SpgemmVariant {
  two_pass,     ///< Counts each row, and then fills it.
  progressive,  ///< Starts small, and grows for the rows that overflow.
  /// The columns of the grid each make a part of the sum, so that A need not travel. For a result
  /// that is small beside A.
  layered,
};

/// Of a triangular solve.
enum class SolveVariant {
  sync_free,  ///< A task starts when its counter says that those it needs have ended.
  level,      ///< A level of independent rows starts when the one before has ended.
};

/// Of an iterative solve.
enum class KrylovVariant {
  cg,        ///< Conjugate gradients, for a matrix that is symmetric (or Hermitian) and definite.
  gmres,     ///< For any matrix. Its residual never grows, but it keeps a vector for each step.
  bicgstab,  ///< For any matrix, with few vectors and two products in an iteration.
};

/// The last two work on each rank's own block, so more ranks take more iterations.
enum class Preconditioning {
  none,
  jacobi,  ///< Divides by the diagonal.
  sgs,     ///< Symmetric Gauss-Seidel.
  ilu,     ///< ILU(0): the factors L and U, within the matrix's pattern.
};

enum class BfsVariant {
  /// Pushes from the frontier or pulls into the unvisited vertices, whichever is cheaper.
  direction_optimizing,
  /// Always pushes. The parent with the smallest id wins, so the tree is the same on every grid.
  top_down,
  /// For meshes and roads: a level costs only what its frontier holds.
  lockstep,
};

enum class SsspVariant {
  delta_stepping,  ///< Buckets of distance, nearest first. It takes no negative weight.
  bellman_ford,    ///< Each round relaxes all vertices whose distances have fallen.
};

enum class PageRankVariant {
  /// CPU only. A new rank is used at once, and rows that have settled rest. On one rank, an
  /// undirected graph that converges slowly is over-relaxed.
  gauss_seidel,
  power,  ///< Plain iterations.
};

enum class ComponentsVariant {
  union_find,         ///< With sampling within a rank, and with hooking between ranks.
  label_propagation,  ///< As many rounds as the graph is wide.
};

enum class StrongVariant {
  depth_first,  ///< CPU only. Tarjan's search within each rank, and signatures for what is left.
  signatures,   ///< Splits the graph by the highest keys that reach a vertex, and that it reaches.
};

enum class ForestVariant {
  kruskal,  ///< CPU only. Sorts the edges that may still join two trees.
  boruvka,  ///< Each tree takes its lightest edge, round by round.
};

enum class BetweennessVariant {
  by_source,  ///< For the CPU of a single rank. Each thread has its own sources.
  lanes,      ///< Many searches go through their levels together.
};

enum class CommunityVariant {
  leiden,             ///< Raises the modularity, and keeps each community connected.
  louvain,            ///< The same without refining, which may leave one in pieces.
  label_propagation,  ///< LDBC Graphalytics' CDLP, which ignores weights.
};

enum class ApspVariant {
  sssp,            ///< Searches from many sources at once, for sparse graphs.
  floyd_warshall,  ///< On tiles.
  min_plus,        ///< Squares the matrix until nothing changes.
  recursive,       ///< Kleene's elimination, by halves.
};

/// These read the spellings of `--variant`, and throw an Error on any other. An empty name is the
/// first variant, or either direction.
ProductVariant parse_product_variant(std::string_view name);
std::optional<Direction> parse_direction(std::string_view name);
TransposeVariant parse_transpose_variant(std::string_view name);
SpgemmVariant parse_spgemm_variant(std::string_view name);
SolveVariant parse_solve_variant(std::string_view name);
KrylovVariant parse_krylov_variant(std::string_view name);
Preconditioning parse_preconditioning(std::string_view name);
BfsVariant parse_bfs_variant(std::string_view name);
SsspVariant parse_sssp_variant(std::string_view name);
PageRankVariant parse_pagerank_variant(std::string_view name);
ComponentsVariant parse_components_variant(std::string_view name);
StrongVariant parse_strong_variant(std::string_view name);
ForestVariant parse_forest_variant(std::string_view name);
BetweennessVariant parse_betweenness_variant(std::string_view name);
CommunityVariant parse_community_variant(std::string_view name);
ApspVariant parse_apsp_variant(std::string_view name);

/// The spellings that those read.
std::string to_string(ProductVariant variant);
std::string to_string(Direction direction);
std::string to_string(TransposeVariant variant);
std::string to_string(SpgemmVariant variant);
std::string to_string(SolveVariant variant);
std::string to_string(KrylovVariant variant);
std::string to_string(Preconditioning kind);
std::string to_string(BfsVariant variant);
std::string to_string(SsspVariant variant);
std::string to_string(PageRankVariant variant);
std::string to_string(ComponentsVariant variant);
std::string to_string(StrongVariant variant);
std::string to_string(ForestVariant variant);
std::string to_string(BetweennessVariant variant);
std::string to_string(CommunityVariant variant);
std::string to_string(ApspVariant variant);

/// Those that run on a kind of device.
std::vector<ProductVariant> product_variants(DeviceKind device);

namespace detail {

/// What a plan says to the operation with these variants: nothing if it names none, or another
/// operation's. A name that no operation has is an Error.
template <class Variant>
std::optional<Variant> planned_variant(const Plan& plan);
/// The same for PageRank, which may be wanted for a fixed number of iterations.
void require_variant_for(PageRankVariant variant, DeviceKind device, bool fixed_iterations);

[[noreturn]] void refuse_off_cpu(std::string_view variant);

/// The one that is `asked` for, or else the plan's, or else the first.
template <class Variant>
Variant variant_for(const Plan& plan, std::optional<Variant> asked = {}) {
  return asked ? *asked : planned_variant<Variant>(plan).value_or(Variant{});
}

/// Throws an Error that says why, unless the variant is among those.
void require_variant_on(ProductVariant variant, DeviceKind device);
void require_variant_on(TransposeVariant variant, DeviceKind device);

/// The one that is `asked` for, or else `on_cpu` or `elsewhere` by the device. Only the CPU has the
/// first.
template <class Variant>
Variant variant_by_device(std::optional<Variant> asked, DeviceKind device, Variant on_cpu,
                          Variant elsewhere) {
  if (device == DeviceKind::cpu) return asked.value_or(on_cpu);
  if (asked == on_cpu) refuse_off_cpu(to_string(on_cpu));
  return asked.value_or(elsewhere);
}

}  // namespace detail
}  // namespace skerry
