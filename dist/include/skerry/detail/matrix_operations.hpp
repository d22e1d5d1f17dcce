#pragma once

#include "skerry/detail/matrix_kernels.hpp"
#include "skerry/detail/vector_data.hpp"
#include "skerry/mask.hpp"

// The operations of skerry/matrix_algebra.hpp and skerry/submatrices.hpp, for any type.
namespace skerry::detail {

using SharedMatrix = std::shared_ptr<const MatrixData>;
using NewMatrix = std::shared_ptr<MatrixData>;

/// An expression of each entry, and of its row's or its column's entry of a vector if there is one.
struct EntryOperation {
  const ExpressionCode& code;
  Scalar s{};
  const VectorData* second = nullptr;
  Along along = Along::rows;
};

/// It takes over an operand that no one else has.
NewMatrix apply_to_entries(SharedMatrix a, const EntryOperation& f, const MaskOptions& options);
NewMatrix select_entries(const SharedMatrix& matrix, const EntryOperation& f,
                         const MaskOptions& options);
/// Those whose column less their row lies in [least, most], or with `outside` the others.
NewMatrix select_band(const SharedMatrix& matrix, Index least, Index most, bool outside,
                      const MaskOptions& options);
NewMatrix largest_entries(const SharedMatrix& matrix, const SemiringCode& numbers, Index count,
                          const MaskOptions& options);
NewMatrix join_entries(SharedMatrix a, SharedMatrix b, Join which, const EntryOperation& f,
                       const MaskOptions& options);

/// Leaves a sum for each row, or for each column.
VectorData reduce_entries(const SharedMatrix& matrix, const SemiringCode& code, Along along,
                          const MaskOptions& options);
NewMatrix diagonal_matrix(const VectorData& diagonal);

/// Null indices are all.
NewMatrix extract_entries(const SharedMatrix& matrix, const VectorData* row_list,
                          const VectorData* column_list, const MaskOptions& options);
NewMatrix assign_entries(const SharedMatrix& target, const VectorData* rows,
                         const VectorData* columns, const SharedMatrix& source,
                         const MaskOptions& options);

}  // namespace skerry::detail
