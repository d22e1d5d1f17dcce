#pragma once

#include <string_view>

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

/// Makes both halves of an Expression from text that means the same in C++ and in OpenCL C, such as
/// `a + s * b`. For complex values write `times(s, b)`, since OpenCL's `*` goes part by part.
#define SKERRY_EXPRESSION(...)                                                        \
  (::skerry::Expression{                                                              \
      []([[maybe_unused]] auto a, [[maybe_unused]] auto b, [[maybe_unused]] auto s) { \
        using ::skerry::greater, ::skerry::lesser, ::skerry::plus, ::skerry::times;   \
        return (__VA_ARGS__);                                                         \
      },                                                                              \
      #__VA_ARGS__})
