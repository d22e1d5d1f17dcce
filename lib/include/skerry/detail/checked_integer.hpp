#pragma once

#include <compare>
#include <concepts>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "skerry/error.hpp"

// An integer that follows C's rules, but throws where those would leave a result undefined.
namespace skerry::detail::expression {

inline void require_defined(bool holds) {
  if (holds) return;
  throw Error(Fault::bad_input, "an expression overflows its integers, or divides by zero");
}

/// Beside a 64-bit integer, C converts such a number to one too.
template <class T>
concept Joining = std::integral<T> && std::signed_integral<std::common_type_t<T, std::int64_t>>;

class Checked {
 public:
  // The conversions go one way for each type, so that `a > 0 ? a : 0.5` has the type that C says.
  template <Joining T>
  Checked(T value) : value_(value) {}
  template <class T, class = std::enable_if_t<std::is_arithmetic_v<T>>>
  explicit(Joining<T>) operator T() const {
    return static_cast<T>(value_);
  }

  Checked operator+() const { return *this; }
  Checked operator~() const { return ~value_; }
  Checked operator-() const {
    require_defined(value_ != std::numeric_limits<std::int64_t>::min());
    return -value_;
  }

 private:
  std::int64_t value_;
};

template <class T>
using Plain = std::conditional_t<std::same_as<T, Checked>, std::int64_t, T>;

template <class L, class R>
concept Mixed = std::is_arithmetic_v<Plain<L>> && std::is_arithmetic_v<Plain<R>> &&
    (std::same_as<L, Checked> || std::same_as<R, Checked>);

// NOLINTBEGIN(bugprone-macro-parentheses): one argument is an operator.
#define SKERRY_CHECKED_OPERATOR(OP, TYPE, IS_DEFINED) \
  template <class L, class R>                         \
  requires Mixed<L, R>                                \
  auto operator OP(L left, R right) {                 \
    using T = TYPE;                                   \
    const auto x = static_cast<T>(left);              \
    const auto y = static_cast<T>(right);             \
    if constexpr (std::signed_integral<T>) {          \
      [[maybe_unused]] T z = 0;                       \
      require_defined(IS_DEFINED);                    \
      return Checked(x OP y);                         \
    } else {                                          \
      return x OP y;                                  \
    }                                                 \
  }
// NOLINTEND(bugprone-macro-parentheses)

template <class T>
bool can_divide(T x, T y) {
  return y != 0 && (y != -1 || x != std::numeric_limits<T>::min());
}

template <class T>
bool can_shift(T places) {
  return places >= 0 && places <= std::numeric_limits<T>::digits;
}

SKERRY_CHECKED_OPERATOR(+, decltype(Plain<L>() + Plain<R>()), !__builtin_add_overflow(x, y, &z))
SKERRY_CHECKED_OPERATOR(-, decltype(Plain<L>() + Plain<R>()), !__builtin_sub_overflow(x, y, &z))
SKERRY_CHECKED_OPERATOR(*, decltype(Plain<L>() + Plain<R>()), !__builtin_mul_overflow(x, y, &z))
SKERRY_CHECKED_OPERATOR(/, decltype(Plain<L>() + Plain<R>()), can_divide(x, y))
SKERRY_CHECKED_OPERATOR(%, decltype(Plain<L>() + Plain<R>()), can_divide(x, y))
SKERRY_CHECKED_OPERATOR(&, decltype(Plain<L>() + Plain<R>()), true)
SKERRY_CHECKED_OPERATOR(|, decltype(Plain<L>() + Plain<R>()), true)
SKERRY_CHECKED_OPERATOR(^, decltype(Plain<L>() + Plain<R>()), true)
SKERRY_CHECKED_OPERATOR(<<, decltype(+Plain<L>()), can_shift(y) && (x << y) >> y == x)
SKERRY_CHECKED_OPERATOR(>>, decltype(+Plain<L>()), can_shift(y))
#undef SKERRY_CHECKED_OPERATOR

template <class L, class R>
requires Mixed<L, R>
auto operator<=>(L left, R right) {
  using T = std::common_type_t<Plain<L>, Plain<R>>;
  return static_cast<T>(left) <=> static_cast<T>(right);
}

template <class L, class R>
requires Mixed<L, R>
bool operator==(L left, R right) {
  return std::is_eq(left <=> right);
}

}  // namespace skerry::detail::expression
