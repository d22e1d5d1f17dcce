#pragma once

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <optional>
#include <span>

#include "skerry/detail/arithmetic.hpp"
#include "skerry/detail/bitmap.hpp"
#include "skerry/semiring.hpp"

namespace skerry::detail::cpu {

/// Where a search for shortest paths grows fast, nearly every way that is found early and leads far
/// is soon overtaken. So a horizon is drawn, and ways beyond it are ignored. Once the search gets
/// there, the few vertices that are left look for their own. Any horizon gives the right answer.
template <class T>
class Horizon {
 public:
  /// Without a reach, none is ever drawn.
  Horizon(std::optional<double> reach, std::size_t edges) : reach_(reach), edges_(edges) {}

  bool is_drawn() const { return distance_ < highest<T>; }
  T distance() const { return distance_; }

  /// A bit for each of up to 64 weights that takes `start` to this side of the horizon.
  Word within(T start, std::span<const T> weights) const {
    Word bits = 0;
    std::size_t at = 0;
#ifdef __SSE2__
    for (constexpr std::size_t lanes = 16 / sizeof(T); at + lanes <= weights.size(); at += lanes) {
      if constexpr (std::is_same_v<T, float>) {
        const __m128 ways = _mm_loadu_ps(&weights[at]) + start;
        bits |= to_size(_mm_movemask_ps(_mm_cmplt_ps(ways, _mm_set1_ps(distance_)))) << at;
      } else {
        const __m128d ways = _mm_loadu_pd(&weights[at]) + start;
        bits |= to_size(_mm_movemask_pd(_mm_cmplt_pd(ways, _mm_set1_pd(distance_)))) << at;
      }
    }
#endif
    for (; at < weights.size(); ++at) bits |= Word{start + weights[at] < distance_} << at;
    return bits;
  }

  /// Some edges are about to be relaxed, from about this distance.
  void note(std::size_t edges, double nearest) {
    if (!reach_) return;
    if (relaxed_ <= edges_ / 2048) first_signs_ = nearest;
    relaxed_ += edges;
    if (relaxed_ <= edges_ / 256) return;
    if (nearest - first_signs_ <= *reach_) distance_ = static_cast<T>(nearest + *reach_);
    reach_.reset();
  }

  void lift() {
    distance_ = highest<T>;
  }

 private:
  std::optional<double> reach_;
  std::size_t edges_;
  std::size_t relaxed_ = 0;
  double first_signs_ = 0;
  T distance_ = highest<T>;
};

}  // namespace skerry::detail::cpu
