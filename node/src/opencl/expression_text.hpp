#pragma once

#include <string>
#include <string_view>

#include "skerry/detail/value_type.hpp"

namespace skerry::detail::opencl {

/// An expression in OpenCL C.
struct ExpressionText {
  std::string text;
  bool is_complex = false;
};

/// What means the same as the text of a SKERRY_EXPRESSION does in C++, for operands of a type.
/// Throws an Error that names what it cannot translate.
ExpressionText translate(std::string_view source, Type type);

}  // namespace skerry::detail::opencl
