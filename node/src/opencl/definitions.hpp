#pragma once

#include <string>

#include "skerry/detail/arithmetic_code.hpp"

// Semirings and expressions as OpenCL C.
namespace skerry::detail::opencl {

/// Whether long sums need care to keep their digits. Kernels know it as FLOAT_SUM.
inline bool is_float_sum(const SemiringCode& code) {
  return code.is_plus_times && code.type == Type::f32;
}

/// The text that must come before values.cl and semiring.cl, and with `atomics` atomic_add.cl.
std::string definitions_of(const SemiringCode& code, bool atomics);
/// The same for values.cl and expression.cl.
std::string definitions_of(const ExpressionCode& code);

}  // namespace skerry::detail::opencl
