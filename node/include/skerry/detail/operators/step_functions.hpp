#pragma once

#include <cmath>

#include "skerry/detail/arithmetic.hpp"
#include "skerry/detail/cpu/relaxed.hpp"
#include "skerry/detail/operators/step_value.hpp"

// The functions of a step in C++; step_functions.cl has their twins. They are objects, so that no
// argument can bring in another function of the same name.
namespace skerry::detail::step {

// NOLINTBEGIN(readability-identifier-naming): OpenCL's names.
using uint = std::uint32_t;
using ulong = std::uint64_t;
// NOLINTEND(readability-identifier-naming)

inline constexpr auto min = []<class X, class Y>(X x, Y y) {
  return std::min<std::common_type_t<X, Y>>(x, y);
};
inline constexpr auto max = []<class X, class Y>(X x, Y y) {
  return std::max<std::common_type_t<X, Y>>(x, y);
};
inline constexpr auto abs = [](auto x) { return std::abs(x); };

// OpenCL has these for reals alone.
inline constexpr auto sqrt = [](std::floating_point auto x) { return std::sqrt(x); };
inline constexpr auto exp = [](std::floating_point auto x) { return std::exp(x); };
inline constexpr auto log = [](std::floating_point auto x) { return std::log(x); };
inline constexpr auto floor = [](std::floating_point auto x) { return std::floor(x); };
inline constexpr auto ceil = [](std::floating_point auto x) { return std::ceil(x); };
inline constexpr auto isinf = [](std::floating_point auto x) { return std::isinf(x); };
inline constexpr auto pow = []<std::floating_point T>(T x, T y) { return std::pow(x, y); };
inline constexpr auto nextafter = []<std::floating_point T>(T x, T y) {
  return std::nextafter(x, y);
};

inline constexpr auto scramble = [](ulong x) { return mix(x); };

inline constexpr auto peek = []<class T>(const T& shared) { return detail::peek(shared); };
inline constexpr auto poke = []<class T>(T& shared, std::type_identity_t<T> value) {
  detail::poke(shared, value);
};
inline constexpr auto swap_if = []<class T>(T& shared, std::type_identity_t<T> old,
                                            std::type_identity_t<T> value) {
  std::atomic_ref(shared).compare_exchange_strong(old, value, std::memory_order_relaxed);
  return old;
};
inline constexpr auto atomic_add = []<class T>(T& shared, std::type_identity_t<T> value) {
  add_to(shared, value);
};
inline constexpr auto atomic_min = []<class T>(T& shared, std::type_identity_t<T> value) {
  return lower(shared, value);
};
inline constexpr auto atomic_max = []<class T>(T& shared, std::type_identity_t<T> value) {
  return replace_if(shared, value, [value](T old) { return value > old; });
};

// A parent never has a higher number than its child, so no race can close a cycle.
inline constexpr auto find_root = [](uint* parents, uint vertex) {
  while (true) {
    const uint parent = peek(parents[vertex]);
    const uint grandparent = peek(parents[parent]);
    if (grandparent == parent) return parent;
    poke(parents[vertex], grandparent);
    vertex = grandparent;
  }
};

inline constexpr auto unite = [](uint* parents, uint a, uint b) {
  while ((a = find_root(parents, a)) != (b = find_root(parents, b))) {
    uint higher = std::max(a, b);
    if (std::atomic_ref(parents[higher])
            .compare_exchange_strong(higher, std::min(a, b), std::memory_order_relaxed))
      return;
  }
};

}  // namespace skerry::detail::step
