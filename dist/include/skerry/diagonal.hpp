#pragma once

#include "skerry/matrix.hpp"
#include "skerry/vector_types.hpp"

namespace skerry {
namespace detail {

void fill_diagonal(const MatrixData& matrix, VectorData& zeros);

}  // namespace detail

/// Collective. It lies as the matrix's rows, and is zero where there is no entry.
template <class T>
Vector<T> diagonal_of(const Matrix<T>& a) {
  Vector<T> diagonal(a.row_distribution());
  detail::fill_diagonal(*a.data(), diagonal.data());
  return diagonal;
}

}  // namespace skerry
