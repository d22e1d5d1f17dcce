#pragma once

#include "cpu/simd_portable.hpp"

#ifdef __x86_64__
#include "cpu/simd_avx2.hpp"
#endif

// A kernel is written once, against an instruction set that is picked at run time.
namespace skerry::detail::cpu {

inline bool has_avx2() {
#ifdef __x86_64__
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") &&
         __builtin_cpu_supports("fma");
#else
  return false;
#endif
}

/// Calls `kernel(isa)`, compiled for that instruction set with everything that it calls. It must
/// not start a thread team, whose body would be compiled apart.
template <class Kernel>
void with_isa([[maybe_unused]] bool avx2, Kernel&& kernel) {
#ifdef __x86_64__
  if (avx2) return Avx2::run(kernel);
#endif
  kernel(Portable{});
}

}  // namespace skerry::detail::cpu
