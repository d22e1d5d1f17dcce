#pragma once

#include "skerry/detail/arithmetic_code.hpp"

namespace skerry::detail::cpu {

/// The semiring's own loops, or vectorised ones that do the same. Those write a result of great
/// `height` past the caches.
const CpuSemiring& fastest_loops(const SemiringCode& code, bool avx2, std::size_t height);

}  // namespace skerry::detail::cpu
