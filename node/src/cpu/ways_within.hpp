#pragma once

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <span>
#include <type_traits>

#include "skerry/detail/arithmetic.hpp"
#include "skerry/detail/bitmap.hpp"

namespace skerry::detail::cpu {

/// A bit for each of up to 64 weights that keeps `start` below `limit`.
template <class T>
Word ways_within(T limit, T start, std::span<const T> weights) {
  Word bits = 0;
  std::size_t at = 0;
#ifdef __SSE2__
  for (constexpr std::size_t lanes = 16 / sizeof(T); at + lanes <= weights.size(); at += lanes) {
    if constexpr (std::is_same_v<T, float>) {
      const __m128 ways = _mm_loadu_ps(&weights[at]) + start;
      bits |= to_size(_mm_movemask_ps(_mm_cmplt_ps(ways, _mm_set1_ps(limit)))) << at;
    } else {
      const __m128d ways = _mm_loadu_pd(&weights[at]) + start;
      bits |= to_size(_mm_movemask_pd(_mm_cmplt_pd(ways, _mm_set1_pd(limit)))) << at;
    }
  }
#endif
  for (; at < weights.size(); ++at) bits |= Word{start + weights[at] < limit} << at;
  return bits;
}

}  // namespace skerry::detail::cpu
