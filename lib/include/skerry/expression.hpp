#pragma once

#include <string_view>

#include "skerry/detail/expression_functions.hpp"
#include "skerry/semiring.hpp"

namespace skerry {

/// An element-wise function for either device: a lambda without captures of an entry `a`, a second
/// entry `b` and a scalar `s`, all of one type; and the same as an expression in OpenCL C.
template <class Function>
struct Expression {
  Function function;
  std::string_view source;
};

template <class Function>
Expression(Function, std::string_view) -> Expression<Function>;

}  // namespace skerry

/// Makes both halves of an Expression from one text, such as `max(a + s * b, 0)`, which means the
/// same on every device. It has C's operators, casts and mixing of types, and these functions:
///
///     abs, real, imag, conj, plus, times        of any values
///     min or lesser, max or greater             in which a NaN wins; not of complex values
///     sqrt, exp, log, pow, floor, ceil          which give reals; not of complex values
///     isnan, isinf                              not of complex values
///
/// An integer step that overflows or divides by zero is an Error, unless the values are structs.
#define SKERRY_EXPRESSION(...)                                                                  \
  (::skerry::Expression{                                                                        \
      ::skerry::detail::expression::SharedText{                                                 \
          []([[maybe_unused]] auto a, [[maybe_unused]] auto b, [[maybe_unused]] auto s) {       \
            namespace own = ::skerry::detail::expression;                                       \
            using own::abs, own::real, own::imag, own::conj, own::times, own::min, own::lesser, \
                own::max, own::greater, own::sqrt, own::exp, own::log, own::pow, own::floor,    \
                own::ceil, own::isnan, own::isinf;                                              \
            [[maybe_unused]] constexpr auto plus = own::plus<decltype(a)>;                      \
            return (__VA_ARGS__);                                                               \
          }},                                                                                   \
      #__VA_ARGS__})
