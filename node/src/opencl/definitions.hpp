#pragma once

#include <string>

#include "skerry/detail/arithmetic_code.hpp"

// Semirings and expressions as OpenCL C.
namespace skerry::detail::opencl {

/// The text that must come before values.cl and semiring.cl, and with `atomics` atomic_add.cl.
std::string definitions_of(const SemiringCode& code, bool atomics);
/// The same for values.cl and expression.cl.
std::string definitions_of(const ExpressionCode& code);

}  // namespace skerry::detail::opencl
