#pragma once

#include <array>
#include <memory>
#include <optional>

#include "skerry/detail/adjacency.hpp"
#include "skerry/detail/arithmetic.hpp"
#include "skerry/graph.hpp"

namespace skerry::detail {

class Transfers;

/// A block's rows are the targets of its edges, and its columns their sources.
enum class BlockSide { rows, columns };
inline constexpr std::array block_sides{BlockSide::rows, BlockSide::columns};

/// The ghosts on one side of a block. They are numbered in the order of the axis.
struct GhostSide {
  const Communicator& owners;
  const Axis& axis;
  Numbering touched;
  LocalIndex first;  ///< The local number of the first.
  LocalIndex count = touched.size();

  std::vector<Extent> by_owner{};  ///< Counted from the first.
  /// The own vertices of which other ranks have ghosts, and those of each such rank.
  Buffer<LocalIndex> places{};
  std::vector<Extent> by_holder{};

  bool is_remote() const { return owners.size() > 1; }
  Extent numbers() const { return {first, count}; }

  /// Collective. These take a value for each of the `places` to its ghost, and the reverse. The
  /// first is done when its `transfers` are.
  void expand(const void* of_places, void* of_ghosts, std::size_t item_bytes,
              Transfers& transfers) const;
  void fold(const void* of_ghosts, void* of_places, std::size_t item_bytes) const;

  LocalIndex number_of(LocalIndex index) const {
    // Under degree order the pieces alternate at random, so a branch would be mispredicted.
    const std::array<LocalIndex, 2> numbers{first + touched(index), axis.place_of(index)};
    return numbers[axis.piece_of(index) == to_size(owners.rank()) ? 1 : 0];
  }
};

/// A rank's block, with local numbers for its vertices. All but the accessors is collective.
class LocalGraph {
 public:
  /// Row v of the matrix holds the edges into v. On a single rank it may instead be `by_sources`.
  LocalGraph(std::shared_ptr<const MatrixData> matrix, bool by_sources);
  /// The vertices and ghosts of 2^lane_bits copies of a graph. It has no edges and no indices.
  LocalGraph(const LocalGraph& graph, LocalIndex lane_bits);

  const MatrixData& matrix() const { return *matrix_; }
  bool is_by_sources() const { return is_by_sources_; }
  const Grid& grid() const { return matrix_->grid(); }
  const Distribution& distribution() const { return *matrix_->rows; }
  const Partition& partition() const { return distribution().partition(); }
  const LocalVertices& vertices() const { return vertices_; }
  /// Whether a rank has all the edges into its vertices, and no others.
  bool has_whole_rows() const { return grid().shape().columns == 1; }
  const GhostSide& targets() const { return targets_; }
  const GhostSide& sources() const { return sources_; }
  const GhostSide& side(BlockSide which) const {
    return which == BlockSide::rows ? targets_ : sources_;
  }

  /// New lists, with weights of a type if that is given and the matrix has any. They may refer to
  /// its arrays.
  Adjacency incoming(std::optional<Type> weights = {}) const;
  Adjacency outgoing(std::optional<Type> weights = {}) const;

  /// What repeats add to the entries of `incoming`, in bands that share no entry.
  std::vector<std::vector<Surplus>> surplus_in(const Adjacency& incoming) const;

  /// The local number of an own vertex.
  std::optional<LocalIndex> find(Index index) const;

  /// For values on the host. Gives each ghost its owner's.
  template <class T>
  void spread(Buffer<T>& by_vertex) const;
  /// Adds each ghost's value to its owner's.
  template <class T>
  void collect(Buffer<T>& by_vertex) const;

 private:
  void name_vertices();

  std::shared_ptr<const MatrixData> matrix_;
  bool is_by_sources_;
  GhostSide targets_;
  GhostSide sources_;
  LocalVertices vertices_;
};

}  // namespace skerry::detail
