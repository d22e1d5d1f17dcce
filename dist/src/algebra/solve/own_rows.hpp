#pragma once

#include "skerry/detail/submatrix.hpp"
#include "skerry/triangular_solver.hpp"

namespace skerry::detail {

/// The rows of a triangle that a rank owns, gathered from the blocks of its grid row. Its entries
/// are known by their sources, which count through all that those blocks have of the rows.
class OwnRows {
 public:
  enum class Reach { all_columns, own_columns };

  /// Collective.
  OwnRows(const MatrixData& matrix, Triangle side, Reach columns_wanted = Reach::all_columns);

  /// By place, without the diagonal. A column is a place, or the piece's size plus a ghost's
  /// number. The entries next to the diagonal come last, since their unknowns are the last to be
  /// ready.
  Rows rows() const {
    return {offsets, columns.data(), static_cast<LocalIndex>(pivots.size() + ghosts.size())};
  }

  /// Collective. The values of a matrix of the same structure, by source. They may lie in `room`.
  const std::byte* values_of(const MatrixData& matrix, Buffer<std::byte>& room) const;

  Triangle triangle;
  bool is_alone;  ///< Whether no rank needs another's unknowns, whatever the matrix.
  std::size_t source_count;
  Buffer<LocalIndex> offsets;
  Buffer<LocalIndex> columns;
  Buffer<LocalIndex> sources;
  Buffer<LocalIndex> pivots;  ///< Each row's source, or `padding`.
  std::vector<Index> ghosts;  ///< The other ranks' unknowns that the rows need, ascending.

 private:
  // Of the block's inner part, whose places are in the order of the indices.
  void cut_at_diagonal(const MatrixData& matrix);
  void gather(const MatrixData& matrix);

  std::vector<Extent> sent_;
  std::vector<Extent> received_;
};

}  // namespace skerry::detail
