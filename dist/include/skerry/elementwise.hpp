#pragma once

#include <type_traits>

#include "skerry/detail/code_of.hpp"
#include "skerry/vector.hpp"

// What an algorithm does between products, on the vectors' device. All of it is collective, and
// throws an Error unless the operands have one distribution. `Kind` is Vector or SparseVector; an
// operation on a sparse x goes over its entries alone. An expression calls x's entry `a`, y's `b`,
// and the scalar `s`. An integer that overflows is an Error, and the result then stays as it was.
namespace skerry {

/// out = f(x), which may be x itself.
template <template <class> class Kind, class Result, class T, class F>
void apply(Kind<Result>& out, const Kind<T>& x, const Expression<F>& f,
           std::type_identity_t<T> s = {}) {
  detail::evaluate(detail::code_of<Result, T>(f), x.data(), nullptr, detail::Scalar(s), out.data());
}

/// out = f(x, y), which may be either of them.
template <template <class> class Kind, class Result, class T, class F>
void combine(Kind<Result>& out, const Kind<T>& x, const Vector<T>& y, const Expression<F>& f,
             std::type_identity_t<T> s = {}) {
  detail::evaluate(detail::code_of<Result, T>(f), x.data(), &y.data(), detail::Scalar(s),
                   out.data());
}

/// out = the entries of x for which f(x) is true. It must not be x.
template <class T, class F>
void select(SparseVector<T>& out, const AnyVector<T>& x, const Expression<F>& f,
            std::type_identity_t<T> s = {}) {
  detail::select(detail::code_of<bool, T>(f), x.data(), nullptr, detail::Scalar(s), out.data());
}

/// The same for f(x, y).
template <class T, class F>
void select(SparseVector<T>& out, const AnyVector<T>& x, const Vector<T>& y, const Expression<F>& f,
            std::type_identity_t<T> s = {}) {
  detail::select(detail::code_of<bool, T>(f), x.data(), &y.data(), detail::Scalar(s), out.data());
}

/// y = x, wherever x has an entry.
template <class T>
void assign(Vector<T>& y, const AnyVector<T>& x) {
  detail::scatter(detail::bitwise_code(detail::type_of<T>), x.data(), false, y.data());
}

/// y = y ⊕ x, wherever x has an entry.
template <Semiring S>
void accumulate(Vector<typename S::Value>& y, const SparseVector<typename S::Value>& x) {
  detail::scatter(detail::code_of<S>(), x.data(), true, y.data());
}

/// y = alpha · x + beta · y. If beta is 0, y is not read.
template <class T>
void add_scaled(Vector<T>& y, std::type_identity_t<T> alpha, const Vector<T>& x,
                std::type_identity_t<T> beta = T(1)) {
  detail::Blend how{detail::Scalar(alpha)};
  if (beta != T{}) how.beta = detail::Scalar(beta);
  detail::blend(detail::code_of<PlusTimes<T>>(), how, x.data(), y.data());
}

/// The ⊕ of all entries. Every rank gets the same.
template <Semiring S>
typename S::Value reduce(const AnyVector<typename S::Value>& x) {
  return detail::reduce(detail::code_of<S>(), x.data(), nullptr).template get<typename S::Value>();
}

/// The ⊕ of all x ⊗ y, with a complex x conjugated. Every rank gets the same.
template <Semiring S>
typename S::Value dot(const AnyVector<typename S::Value>& x, const Vector<typename S::Value>& y) {
  return detail::reduce(detail::code_of<S>(), x.data(), &y.data())
      .template get<typename S::Value>();
}

/// The same in ordinary arithmetic.
template <ValueType T>
T dot(const AnyVector<T>& x, const Vector<T>& y) {
  return dot<PlusTimes<T>>(x, y);
}

}  // namespace skerry
