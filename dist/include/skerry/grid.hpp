#pragma once

#include "skerry/context.hpp"
#include "skerry/plan.hpp"

namespace skerry {

/// A context's ranks as R rows and C columns: rank i × C + j stands at (i, j). Each rank owns one
/// piece of a vector, and stores the block of a matrix whose rows are the pieces of its grid row
/// and whose columns are the pieces of its grid column. Copies share the communicators.
class Grid {
 public:
  /// Collective. Throws an Error unless R × C is the number of ranks.
  Grid(Context context, GridShape shape);

  /// Throws that same Error.
  static void require_fit(GridShape shape, int ranks);

  const Context& context() const { return context_; }
  const Communicator& world() const { return context_.world(); }
  GridShape shape() const { return shape_; }

  /// The C ranks of this rank's grid row, over which a product folds.
  const Communicator& along_row() const { return along_row_; }
  /// The R ranks of this rank's grid column, over which a product expands.
  const Communicator& along_column() const { return along_column_; }

  int row_of(int rank) const { return rank / shape_.columns; }
  int column_of(int rank) const { return rank % shape_.columns; }
  int rank_at(int row, int column) const { return row * shape_.columns + column; }

 private:
  Context context_;
  GridShape shape_;
  Communicator along_row_;
  Communicator along_column_;
};

}  // namespace skerry
