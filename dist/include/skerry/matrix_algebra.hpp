#pragma once

#include <type_traits>

#include "skerry/detail/matrix_operations.hpp"
#include "skerry/elementwise.hpp"

// What an algorithm does to matrices between their products, with the meanings of GraphBLAS. All of
// it is collective, runs on the operands' device and leaves its result there.
//
// A result is a new matrix, which does not follow its operands' new values. It lies as the first
// operand. A second one or a mask that lies otherwise is copied by way of the host. An entry stays
// one if its value becomes zero. An expression calls the entry `a`, the other operand's `b`, and
// the scalar `s`. Shapes or grids that do not fit are an Error, as is an integer that overflows.
namespace skerry {

/// A vector as the second operand of each entry. It must lie as the matrix's rows, or its columns.
template <class T>
struct Broadcast {
  const Vector<T>& vector;
  detail::Along along;
};

template <class T>
Broadcast<T> per_row(const Vector<T>& x) {
  return {x, detail::Along::rows};
}

template <class T>
Broadcast<T> per_column(const Vector<T>& x) {
  return {x, detail::Along::columns};
}

/// f of each entry, as a T unless a Result is named. Here, in `combine` and in `scale`, a matrix
/// that is moved in and has no other copy lends the result its memory.
template <class Result = void, class T, class F>
auto apply(Matrix<T> a, const Expression<F>& f, std::type_identity_t<T> s = {},
           const MaskOptions& options = {}) {
  using Made = std::conditional_t<std::is_void_v<Result>, T, Result>;
  return Matrix<Made>(detail::apply_to_entries(
      std::move(a).release(), {detail::code_of<Made, T>(f), detail::Scalar(s)}, options));
}

/// The same with a second operand.
template <class Result = void, class T, class F>
auto combine(Matrix<T> a, Broadcast<T> b, const Expression<F>& f, std::type_identity_t<T> s = {},
             const MaskOptions& options = {}) {
  using Made = std::conditional_t<std::is_void_v<Result>, T, Result>;
  return Matrix<Made>(detail::apply_to_entries(
      std::move(a).release(),
      {detail::code_of<Made, T>(f), detail::Scalar(s), &b.vector.data(), b.along}, options));
}

/// D·A for a diagonal `per_row`, and A·D for one `per_column`.
template <Semiring S, class T = typename S::Value>
Matrix<T> scale(Matrix<T> a, Broadcast<T> diagonal, const MaskOptions& options = {}) {
  const detail::ExpressionCode& code =
      diagonal.along == detail::Along::rows
          ? detail::operation_of<S, detail::Operation::multiply_reversed>()
          : detail::operation_of<S, detail::Operation::multiply>();
  return Matrix<T>(detail::apply_to_entries(
      std::move(a).release(), {code, {}, &diagonal.vector.data(), diagonal.along}, options));
}

/// The same in ordinary arithmetic, as is each call below that names no semiring.
template <ValueType T>
Matrix<T> scale(Matrix<T> a, Broadcast<T> diagonal, const MaskOptions& options = {}) {
  return scale<PlusTimes<T>>(std::move(a), diagonal, options);
}

/// The entries for which f is true.
template <class T, class F>
Matrix<T> select(const Matrix<T>& a, const Expression<F>& f, std::type_identity_t<T> s = {},
                 const MaskOptions& options = {}) {
  return Matrix<T>(
      detail::select_entries(a.data(), {detail::code_of<bool, T>(f), detail::Scalar(s)}, options));
}

template <class T, class F>
Matrix<T> select(const Matrix<T>& a, Broadcast<T> b, const Expression<F>& f,
                 std::type_identity_t<T> s = {}, const MaskOptions& options = {}) {
  return Matrix<T>(detail::select_entries(
      a.data(), {detail::code_of<bool, T>(f), detail::Scalar(s), &b.vector.data(), b.along},
      options));
}

/// The entries (i, j) with j ≤ i + k.
template <class T>
Matrix<T> tril(const Matrix<T>& a, Index k = 0, const MaskOptions& options = {}) {
  return Matrix<T>(detail::select_band(a.data(), lowest<Index>, k, false, options));
}

/// Those with j ≥ i + k.
template <class T>
Matrix<T> triu(const Matrix<T>& a, Index k = 0, const MaskOptions& options = {}) {
  return Matrix<T>(detail::select_band(a.data(), k, highest<Index>, false, options));
}

/// Those with j ≠ i + k.
template <class T>
Matrix<T> offdiag(const Matrix<T>& a, Index k = 0, const MaskOptions& options = {}) {
  return Matrix<T>(detail::select_band(a.data(), k, k, true, options));
}

/// The k largest entries of each row, among those that the mask allows. Ties go to the lesser
/// column, and a NaN is largest.
template <class T>
requires std::is_arithmetic_v<T> Matrix<T> largest(const Matrix<T>& a, Index k,
                                                   const MaskOptions& options = {}) {
  return Matrix<T>(detail::largest_entries(a.data(), detail::code_of<PlusTimes<T>>(), k, options));
}

/// An entry wherever either has one: f of the two, or else the one as it is. If the two lie
/// differently and A's order leaves out indices without entries, the result is in natural order.
template <class T, class F>
Matrix<T> ewise_add(const Matrix<T>& a, const Matrix<T>& b, const Expression<F>& f,
                    std::type_identity_t<T> s = {}, const MaskOptions& options = {}) {
  return Matrix<T>(detail::join_entries(a.data(), b.data(), detail::Join::either,
                                        {detail::code_of<T, T>(f), detail::Scalar(s)}, options));
}

/// The same with ⊕.
template <Semiring S, class T = typename S::Value>
Matrix<T> ewise_add(const Matrix<T>& a, const Matrix<T>& b, const MaskOptions& options = {}) {
  return Matrix<T>(detail::join_entries(a.data(), b.data(), detail::Join::either,
                                        {detail::operation_of<S, detail::Operation::add>()},
                                        options));
}

template <ValueType T>
Matrix<T> ewise_add(const Matrix<T>& a, const Matrix<T>& b, const MaskOptions& options = {}) {
  return ewise_add<PlusTimes<T>>(a, b, options);
}

/// f of the two wherever both have an entry.
template <class T, class F>
Matrix<T> ewise_mult(const Matrix<T>& a, const Matrix<T>& b, const Expression<F>& f,
                     std::type_identity_t<T> s = {}, const MaskOptions& options = {}) {
  return Matrix<T>(detail::join_entries(a.data(), b.data(), detail::Join::both,
                                        {detail::code_of<T, T>(f), detail::Scalar(s)}, options));
}

/// The same with ⊗.
template <Semiring S, class T = typename S::Value>
Matrix<T> ewise_mult(const Matrix<T>& a, const Matrix<T>& b, const MaskOptions& options = {}) {
  return Matrix<T>(detail::join_entries(a.data(), b.data(), detail::Join::both,
                                        {detail::operation_of<S, detail::Operation::multiply>()},
                                        options));
}

template <ValueType T>
Matrix<T> ewise_mult(const Matrix<T>& a, const Matrix<T>& b, const MaskOptions& options = {}) {
  return ewise_mult<PlusTimes<T>>(a, b, options);
}

/// The ⊕ of each row's entries that the mask allows, or the zero where there are none. It lies as
/// the rows.
template <Semiring S, class T = typename S::Value>
Vector<T> reduce_rows(const Matrix<T>& a, const MaskOptions& options = {}) {
  return Vector<T>(
      detail::reduce_entries(a.data(), detail::code_of<S>(), detail::Along::rows, options));
}

template <ValueType T>
Vector<T> reduce_rows(const Matrix<T>& a, const MaskOptions& options = {}) {
  return reduce_rows<PlusTimes<T>>(a, options);
}

/// The same for columns. On OpenCL it takes atomics, as a transposed Product does.
template <Semiring S, class T = typename S::Value>
Vector<T> reduce_columns(const Matrix<T>& a, const MaskOptions& options = {}) {
  return Vector<T>(
      detail::reduce_entries(a.data(), detail::code_of<S>(), detail::Along::columns, options));
}

template <ValueType T>
Vector<T> reduce_columns(const Matrix<T>& a, const MaskOptions& options = {}) {
  return reduce_columns<PlusTimes<T>>(a, options);
}

/// The ⊕ of the rows' sums. Every rank gets the same.
template <Semiring S, class T = typename S::Value>
T reduce(const Matrix<T>& a, const MaskOptions& options = {}) {
  return reduce<S>(reduce_rows<S>(a, options));
}

/// It lies as the matrix's rows, and has zero bits where there is no entry.
template <class T>
Vector<T> diagonal_of(const Matrix<T>& a) {
  return Vector<T>(detail::reduce_entries(detail::select_band(a.data(), 0, 0, false, {}),
                                          detail::bitwise_code(detail::type_of<T>),
                                          detail::Along::rows, {}));
}

/// With an entry for each of the vector's. Both sides lie as that, or in natural order if its order
/// leaves out indices.
template <class T>
Matrix<T> diagonal_matrix(const Vector<T>& diagonal) {
  return Matrix<T>(detail::diagonal_matrix(diagonal.data()));
}

}  // namespace skerry
