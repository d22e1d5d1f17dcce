#pragma once

#include <memory>
#include <span>

#include "skerry/detail/code_of.hpp"
#include "skerry/detail/dense_data.hpp"
#include "skerry/matrix.hpp"
#include "skerry/vector.hpp"

// Several vectors side by side, and their products with a sparse matrix (SpMM). All but the plain
// accessors is collective.
namespace skerry {

/// Its rows lie on a distribution and on its device, as a Vector's entries do. It moves, but never
/// copies by accident.
template <class T>
class DenseMatrix {
 public:
  /// No columns, or 2^32 values on a rank, are an Error.
  DenseMatrix(SharedDistribution rows, Index columns, T value = T{})
      : data_(std::move(rows), columns, detail::type_of<T>, detail::Scalar(value)) {}

  Index rows() const { return distribution()->size(); }
  Index columns() const { return static_cast<Index>(data_.width()); }
  const SharedDistribution& distribution() const { return data_.distribution(); }

  /// These copy on the device. A column that it has not, or a vector that lies otherwise, is an
  /// Error.
  Vector<T> column(Index j) const { return Vector<T>(data_.column(j)); }
  void set_column(Index j, const Vector<T>& x) { data_.set_column(j, x.data()); }

  /// This rank's rows one after the other, in the order of a Vector's `indices`.
  Buffer<T> values() const { return data_.values().template as<T>(); }
  void set_piece(std::span<const T> values) { data_.set_piece(std::as_bytes(values)); }

  // For the operations; not promised.
  detail::DenseData& data() { return data_; }
  const detail::DenseData& data() const { return data_; }

 private:
  detail::DenseData data_;
};

/// Y = A·X, which reads A once for all columns, where it lies. It shares the matrix, and follows
/// its new values.
template <Semiring S>
class DenseMatrixProduct {
 public:
  using Value = typename S::Value;

  explicit DenseMatrixProduct(const Matrix<Value>& a)
      : engine_(detail::prepare_dense_product(a.data(), detail::code_of<S>())) {}

  /// X lies as A's columns, and Y as its rows with as many columns as X; it may be X. Anything else
  /// is an Error, as is an integer that overflows, and Y then stays as it was. On OpenCL this
  /// returns once the work is queued.
  void multiply(const DenseMatrix<Value>& x, DenseMatrix<Value>& y) {
    engine_->multiply(x.data(), y.data());
  }

 private:
  std::unique_ptr<detail::DenseProductEngine> engine_;
};

template <class T>
DenseMatrixProduct(const Matrix<T>&) -> DenseMatrixProduct<PlusTimes<T>>;

/// A·X in ordinary arithmetic.
template <class T>
DenseMatrix<T> multiply(const Matrix<T>& a, const DenseMatrix<T>& x) {
  DenseMatrix<T> y(a.row_distribution(), x.columns());
  DenseMatrixProduct(a).multiply(x, y);
  return y;
}

}  // namespace skerry
