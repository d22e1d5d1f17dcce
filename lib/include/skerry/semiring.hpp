#pragma once

#include <complex>
#include <concepts>
#include <cstdint>
#include <limits>
#include <string_view>
#include <type_traits>

namespace skerry {

using Complex = std::complex<double>;

/// The integers whose results are exact.
template <class T>
concept IntegerType = std::same_as<T, std::int32_t> || std::same_as<T, std::int64_t>;

/// The numbers that a matrix or a vector can hold.
template <class T>
concept ValueType = std::same_as<T, float> || std::same_as<T, double> || IntegerType<T> ||
    std::same_as<T, bool> || std::same_as<T, Complex>;

/// A struct of the caller's own that they can hold too, of 4, 8 or 16 bytes. Its `members_source`
/// declares the same members in OpenCL C, such as "float length; int parent;".
template <class T>
concept RecordType = std::is_trivially_copyable_v<T> &&
                     (sizeof(T) == 4 || sizeof(T) == 8 || sizeof(T) == 16) &&
                     requires {
  { T::members_source } -> std::convertible_to<std::string_view>;
};

template <class T>
concept StoredType = ValueType<T> || RecordType<T>;

/// The arithmetic of a product. `add` must be associative and commutative, with `zero()` as its
/// identity. `multiply(a, b)` gets a matrix entry and then a vector entry, and never sees an entry
/// that is not stored. The two sources say the same in OpenCL C, as expressions of `a` and `b`.
template <class S>
concept Semiring = StoredType<typename S::Value> && requires(typename S::Value value) {
  { S::zero() } -> std::same_as<typename S::Value>;
  { S::add(value, value) } -> std::same_as<typename S::Value>;
  { S::multiply(value, value) } -> std::same_as<typename S::Value>;
  { S::add_source } -> std::convertible_to<std::string_view>;
  { S::multiply_source } -> std::convertible_to<std::string_view>;
};

// These four have the same names and meanings in OpenCL C. A NaN wins. Integers are taken modulo
// their range, so that a sum that fits is right in any order; an operation over the semirings below
// throws an Error if its result overflows.

/// a + b, which for `bool` is "or".
template <ValueType T>
constexpr T plus(T a, T b) {
  if constexpr (IntegerType<T>) {
    return static_cast<T>(static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b));
  } else if constexpr (std::same_as<T, bool>) {
    return a || b;
  } else {
    return a + b;
  }
}

/// a × b, which for `bool` is "and". A complex product is the plain formula, even of infinities.
template <ValueType T>
constexpr T times(T a, T b) {
  if constexpr (IntegerType<T>) {
    return static_cast<T>(static_cast<std::uint64_t>(a) * static_cast<std::uint64_t>(b));
  } else if constexpr (std::same_as<T, bool>) {
    return a && b;
  } else if constexpr (std::same_as<T, Complex>) {
    return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
  } else {
    return a * b;
  }
}

/// The minimum. Not for Complex.
template <ValueType T>
constexpr T lesser(T a, T b) {
  return a < b || a != a ? a : b;  // NOLINT(misc-redundant-expression)
}

/// The maximum. Not for Complex.
template <ValueType T>
constexpr T greater(T a, T b) {
  return a > b || a != a ? a : b;  // NOLINT(misc-redundant-expression)
}

/// Infinity, for which the largest integer stands in.
template <ValueType T>
inline constexpr T highest = std::is_integral_v<T> ? std::numeric_limits<T>::max()
                                                   : std::numeric_limits<T>::infinity();
/// Minus infinity, or the smallest integer.
template <ValueType T>
inline constexpr T lowest = std::is_integral_v<T> ? std::numeric_limits<T>::min() : -highest<T>;

/// Ordinary arithmetic.
template <ValueType T>
struct PlusTimes {
  using Value = T;
  static constexpr T zero() { return T{}; }
  static constexpr T add(T a, T b) { return plus(a, b); }
  static constexpr T multiply(T a, T b) { return times(a, b); }
  static constexpr std::string_view add_source = "plus(a, b)";
  static constexpr std::string_view multiply_source = "times(a, b)";
};

/// Reachability.
using OrAnd = PlusTimes<bool>;

/// Shortest paths.
template <ValueType T>
struct MinPlus {
  using Value = T;
  static constexpr T zero() { return highest<T>; }
  static constexpr T add(T a, T b) { return lesser(a, b); }
  static constexpr T multiply(T a, T b) {
    if constexpr (IntegerType<T>) {
      // A sum that is too large must still lose.
      if (a == zero() || b == zero()) return zero();
      T sum = 0;
      return !__builtin_add_overflow(a, b, &sum) ? sum : a < 0 ? lowest<T> : zero();
    } else {
      return plus(a, b);
    }
  }
  static constexpr std::string_view add_source = "lesser(a, b)";
  static constexpr std::string_view multiply_source =
      std::same_as<T, std::int64_t>   ? "a == LONG_MAX || b == LONG_MAX ? LONG_MAX : add_sat(a, b)"
      : std::same_as<T, std::int32_t> ? "a == INT_MAX || b == INT_MAX ? INT_MAX : add_sat(a, b)"
      : std::same_as<T, bool>         ? "a | b"
                                      : "a + b";
};

/// Widest paths.
template <ValueType T>
struct MaxMin {
  using Value = T;
  static constexpr T zero() { return lowest<T>; }
  static constexpr T add(T a, T b) { return greater(a, b); }
  static constexpr T multiply(T a, T b) { return lesser(a, b); }
  static constexpr std::string_view add_source = "greater(a, b)";
  static constexpr std::string_view multiply_source = "lesser(a, b)";
};

/// The least label among the neighbours, whatever the matrix's values are.
template <ValueType T>
struct MinSecond {
  using Value = T;
  static constexpr T zero() { return highest<T>; }
  static constexpr T add(T a, T b) { return lesser(a, b); }
  static constexpr T multiply(T /*a*/, T b) { return b; }
  static constexpr std::string_view add_source = "lesser(a, b)";
  static constexpr std::string_view multiply_source = "b";
};

}  // namespace skerry
