#pragma once

#include <initializer_list>
#include <optional>
#include <span>
#include <vector>

#include "skerry/detail/matrix_operations.hpp"
#include "skerry/vector_types.hpp"

// Parts of a matrix by lists of indices, with the meanings of GraphBLAS and the conventions of
// skerry/matrix_algebra.hpp. An index outside the matrix is an Error.
namespace skerry {

/// A list of rows or of columns, for the length of one call.
class Indices {
 public:
  /// All, in order.
  static Indices all() { return {}; }

  /// One that is spread over the ranks of the matrix's grid.
  Indices(const Vector<Index>& spread) : spread_(&spread) {}
  /// A short one, which all ranks give alike.
  Indices(std::vector<Index> whole) : whole_(std::move(whole)) {}
  Indices(std::initializer_list<Index> whole) : whole_(whole) {}

  /// For the operations; not promised. Null for all.
  const detail::VectorData* on(const Grid& grid);

 private:
  Indices() = default;

  const Vector<Index>* spread_ = nullptr;
  std::optional<std::vector<Index>> whole_;
  std::optional<Vector<Index>> own_;
};

/// The matrix whose entry (i, j) is A's at (rows[i], columns[j]). Indices may repeat. Each side
/// lies as its list, or as A's if that is `all`.
template <class T>
Matrix<T> extract(const Matrix<T>& a, Indices rows, Indices columns,
                  const MaskOptions& options = {}) {
  const detail::VectorData* chosen_rows = rows.on(a.grid());
  return Matrix<T>(detail::extract_entries(a.data(), chosen_rows, columns.on(a.grid()), options));
}

/// Makes C a new matrix that has A at (rows[i], columns[j]), and no other entry in those places.
/// Where a mask of C's shape does not allow it, C stays as it was. An index that repeats is an
/// Error. Copies of C, and whatever was prepared for it, keep the old matrix.
template <class T>
void assign(Matrix<T>& c, Indices rows, Indices columns, const Matrix<T>& a,
            const MaskOptions& options = {}) {
  const detail::VectorData* chosen_rows = rows.on(c.grid());
  c = Matrix<T>(
      detail::assign_entries(c.data(), chosen_rows, columns.on(c.grid()), a.data(), options));
}

}  // namespace skerry
