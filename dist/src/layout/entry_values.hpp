#pragma once

#include <variant>

#include "skerry/detail/value_type.hpp"
#include "skerry/entries.hpp"

// Between the values of Entries and those of a matrix or a vector.
namespace skerry::detail {

/// The value of an entry's mirror image.
template <ValueType T>
T mirrored(T value, Symmetry symmetry) {
  if constexpr (std::is_same_v<T, Complex>) {
    if (symmetry == Symmetry::hermitian) return std::conj(value);
  }
  if (symmetry != Symmetry::skew) return value;
  if constexpr (std::is_integral_v<T>) {
    return times(value, static_cast<T>(-1));
  } else {
    return -value;
  }
}

/// Throws an Error if that would overflow.
void require_mirror_image(std::int64_t value, Symmetry symmetry);

/// Collective. Throws an Error that names a value of the entries that the type cannot hold.
void require_convertible(const Entries& entries, Type type);

/// The value of tuple i, which must be convertible. A missing one is 1.
template <ValueType T>
T value_at(const Entries& entries, std::size_t i) {
  const auto convert = [i]<class Kind>(const Kind& values) -> T {
    if constexpr (std::is_same_v<Kind, std::monostate>) {
      return T(1);
    } else if constexpr (std::is_same_v<T, bool>) {
      return values[i] != typename Kind::value_type{};
    } else if constexpr (std::is_same_v<Kind, Buffer<Complex>> != std::is_same_v<T, Complex>) {
      return static_cast<T>(static_cast<double>(std::real(values[i])));
    } else {
      return static_cast<T>(values[i]);
    }
  };
  return std::visit(convert, entries.values);
}

/// How Entries hold a T.
template <ValueType T>
using Stored = std::conditional_t<std::is_integral_v<T>, std::int64_t,
                                  std::conditional_t<std::is_same_v<T, Complex>, Complex, double>>;

}  // namespace skerry::detail
