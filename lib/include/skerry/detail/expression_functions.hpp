#pragma once

#include <cmath>

#include "skerry/detail/checked_integer.hpp"
#include "skerry/semiring.hpp"

// The functions of SKERRY_EXPRESSION in C++; node/src/opencl/expression_text.cpp has their twins.
// They are objects, so that no argument can bring in another function of the same name.
namespace skerry::detail::expression {

template <class T>
inline constexpr bool is_complex = std::same_as<T, Complex>;

/// An integer becomes a double.
template <class T>
auto inexact(T x) {
  return static_cast<std::conditional_t<std::floating_point<T> || is_complex<T>, T, double>>(x);
}

/// x in the type in which it meets a Y.
template <class Y, class X>
auto beside(X x) {
  if constexpr (is_complex<Y> && !is_complex<X>) {
    return static_cast<double>(x);
  } else {
    return static_cast<std::common_type_t<X, Y>>(x);
  }
}

/// For vectors of T.
template <class T>
inline constexpr auto plus = []<class X, class Y>(X x, Y y) {
  if constexpr (std::same_as<T, bool>) {
    return static_cast<bool>(x) || static_cast<bool>(y);
  } else {
    return beside<Y>(x) + beside<X>(y);
  }
};

inline constexpr auto times = []<class X, class Y>(X x, Y y) {
  if constexpr (is_complex<X> && is_complex<Y>) {
    return skerry::times(x, y);
  } else {
    return beside<Y>(x) * beside<X>(y);
  }
};

inline constexpr auto isnan = []<class X>(X x) -> bool { return std::isnan(inexact(x)); };
inline constexpr auto isinf = []<class X>(X x) -> bool { return std::isinf(inexact(x)); };

inline constexpr auto min = []<class X, class Y>(X x, Y y) {
  return beside<Y>(x) < beside<X>(y) || isnan(x) ? beside<Y>(x) : beside<X>(y);
};
inline constexpr auto max = []<class X, class Y>(X x, Y y) {
  return beside<Y>(x) > beside<X>(y) || isnan(x) ? beside<Y>(x) : beside<X>(y);
};
inline constexpr auto lesser = min;
inline constexpr auto greater = max;

inline constexpr auto abs = []<class X>(X x) {
  if constexpr (std::floating_point<X> || is_complex<X>) {
    return std::abs(x);
  } else {
    const auto promoted = +x;
    return promoted > 0 ? promoted : -promoted;
  }
};

inline constexpr auto real = []<class X>(X x) {
  if constexpr (is_complex<X>) {
    return x.real();
  } else {
    return x;
  }
};
inline constexpr auto imag = []<class X>(X x) { return std::imag(inexact(x)); };
inline constexpr auto conj = []<class X>(X x) {
  if constexpr (is_complex<X>) {
    return std::conj(x);
  } else {
    return x;
  }
};

inline constexpr auto sqrt = [](auto x) { return std::sqrt(inexact(x)); };
inline constexpr auto exp = [](auto x) { return std::exp(inexact(x)); };
inline constexpr auto log = [](auto x) { return std::log(inexact(x)); };
inline constexpr auto floor = [](auto x) { return std::floor(inexact(x)); };
inline constexpr auto ceil = [](auto x) { return std::ceil(inexact(x)); };
inline constexpr auto pow = [](auto x, auto y) { return std::pow(inexact(x), inexact(y)); };

/// Marks a lambda whose own text is the source for OpenCL.
template <class Lambda>
struct SharedText : Lambda {};

template <class Lambda>
SharedText(Lambda) -> SharedText<Lambda>;

template <class Function>
inline constexpr bool is_shared_text = false;
template <class Lambda>
inline constexpr bool is_shared_text<SharedText<Lambda>> = true;

}  // namespace skerry::detail::expression
