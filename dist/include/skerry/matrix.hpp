#pragma once

#include <cstddef>
#include <limits>
#include <memory>

#include "skerry/detail/pattern.hpp"
#include "skerry/distribution.hpp"
#include "skerry/entries.hpp"
#include "skerry/plan.hpp"
#include "skerry/repeats.hpp"

namespace skerry {

struct MatrixOptions {
  Repeats repeats = Repeats::add;
  /// Builds the transpose of the entries.
  bool transposed = false;
  /// The largest array in a shard, which a device's allocation cap bounds.
  std::size_t shard_bytes = std::numeric_limits<std::size_t>::max();
};

/// A sparse matrix on a grid, with its symmetry expanded and its repeats merged. Entries without
/// values give a matrix without values, in which each entry counts as 1.
template <class T>
class Matrix {
 public:
  /// Collective. Lays the entries out by the plan's grid and order. A square matrix gets one
  /// distribution for both sides.
  Matrix(const Entries& entries, const Plan& plan, MatrixOptions options = {});

  /// Collective. Lays them out by given distributions, which must be on one grid.
  Matrix(const Entries& entries, std::shared_ptr<const Distribution> rows,
         std::shared_ptr<const Distribution> columns, MatrixOptions options = {});

  Index rows() const { return rows_->size(); }
  Index columns() const { return columns_->size(); }
  /// Over all ranks.
  Index entries() const { return entries_; }
  bool has_values() const { return has_values_; }

  /// Collective. How far the ranks' entries stray from their mean at most, as a share of it.
  double imbalance() const;

  const Grid& grid() const { return rows_->grid(); }
  const std::shared_ptr<const Distribution>& row_distribution() const { return rows_; }
  const std::shared_ptr<const Distribution>& column_distribution() const { return columns_; }

  /// Collective. This rank's block, by global indices.
  Entries local_entries() const;

  /// For kernels; its layout is not promised.
  const detail::Block<T>& block() const { return block_; }

 private:
  void assemble(const Entries& entries, const MatrixOptions& options, int threads);

  std::shared_ptr<const Distribution> rows_;
  std::shared_ptr<const Distribution> columns_;
  detail::Block<T> block_;
  Index entries_ = 0;
  bool has_values_ = false;
};

extern template class Matrix<double>;

}  // namespace skerry
