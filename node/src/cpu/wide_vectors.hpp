#pragma once

#include <cstddef>

#include "cpu/cpu_device.hpp"

// For kernels that only add, multiply and compare, which the compiler's own vectors express at any
// width.
namespace skerry::detail::cpu {

template <class T, std::size_t Bytes>
struct Wide {
  // GCC drops these attributes from an alias.
  // NOLINTNEXTLINE(modernize-use-using)
  typedef T Vector __attribute__((vector_size(Bytes), aligned(sizeof(T)), may_alias));
  static constexpr std::size_t lanes = Bytes / sizeof(T);

  static Vector* at(T* values) { return reinterpret_cast<Vector*>(values); }
  static const Vector* at(const T* values) { return reinterpret_cast<const Vector*>(values); }

  /// Writes a whole cache line past the caches, and anything shorter as usual.
  static void stream(Vector* to, const Vector& values) {
#if defined(__x86_64__) && !defined(__clang__)
    if constexpr (Bytes == 64) {
      asm("vmovntps %1, %0" : "=m"(*to) : "v"(values));
      return;
    }
#endif
    *to = values;
  }

  static void lower(Vector& value, const Vector& other) {
    value = value < other ? value : other;
  }

  static T least(const Vector& values) {
    if constexpr (lanes == 2) {
      return values[0] < values[1] ? values[0] : values[1];
    } else {
      using Half = Wide<T, Bytes / 2>;
      const auto* halves = reinterpret_cast<const typename Half::Vector*>(&values);
      typename Half::Vector half = halves[0];
      Half::lower(half, halves[1]);
      return Half::least(half);
    }
  }
};

/// Before another thread may read what this one has streamed.
inline void finish_streaming() {
#ifdef __x86_64__
  __builtin_ia32_sfence();
#endif
}

#ifdef __x86_64__
template <class T, class Kernel>
[[gnu::target("avx512f,avx512dq,avx512vl"), gnu::flatten]] void run_with_avx512(Kernel& kernel) {
  kernel(Wide<T, 64>{});
}

template <class T, class Kernel>
[[gnu::target("avx2"), gnu::flatten]] void run_with_avx2(Kernel& kernel) {
  kernel(Wide<T, 32>{});
}
#endif

/// Calls `kernel(wide)`, compiled for the widest vectors that there are with all that it calls.
template <class T, class Kernel>
void with_wide_vectors([[maybe_unused]] Resources resources, Kernel&& kernel) {
#ifdef __x86_64__
  if (resources.avx2 && __builtin_cpu_supports("avx512vl")) return run_with_avx512<T>(kernel);
  if (resources.avx2) return run_with_avx2<T>(kernel);
#endif
  kernel(Wide<T, 16>{});
}

}  // namespace skerry::detail::cpu
