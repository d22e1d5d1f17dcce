#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <limits>

#include "skerry/reduction.hpp"

// The numbers that steps work on. All but their loops see them as bytes.
namespace skerry::detail {

template <class T>
concept StepValue = std::same_as < std::remove_const_t<T>,
bool > || (std::is_arithmetic_v<T> && (sizeof(T) == 4 || sizeof(T) == 8));

enum class StepType : char { none, boolean, i32, u32, i64, u64, f32, f64 };

template <class T>
constexpr StepType step_type_of() {
  if constexpr (!StepValue<T>) {
    return StepType::none;
  } else if constexpr (std::floating_point<T>) {
    return sizeof(T) == 4 ? StepType::f32 : StepType::f64;
  } else if constexpr (std::is_signed_v<T>) {
    return sizeof(T) == 4 ? StepType::i32 : StepType::i64;
  } else {
    return sizeof(T) == 1 ? StepType::boolean : sizeof(T) == 4 ? StepType::u32 : StepType::u64;
  }
}

/// Returns `visit(T{})` for the T that `type` names, which must be one of 4 or 8 bytes.
template <class Visit>
constexpr decltype(auto) with_number(StepType type, Visit&& visit) {
  if (type == StepType::i32) return visit(std::int32_t{});
  if (type == StepType::u32) return visit(std::uint32_t{});
  if (type == StepType::i64) return visit(std::int64_t{});
  if (type == StepType::u64) return visit(std::uint64_t{});
  if (type == StepType::f32) return visit(float{});
  return visit(double{});
}

constexpr std::size_t bytes_of(StepType type) {
  return type == StepType::boolean ? 1 : with_number(type, [](auto x) { return sizeof x; });
}

/// One value of any of the types.
using RawValue = std::uint64_t;

template <class T>
RawValue to_raw(T value) {
  RawValue raw = 0;
  std::memcpy(&raw, &value, sizeof value);
  return raw;
}

template <class T>
T from_raw(RawValue raw) {
  T value;
  std::memcpy(&value, &raw, sizeof value);
  return value;
}

/// The type in which many of a T are added up.
template <class T>
using Widened = std::conditional_t<
    std::floating_point<T>, double,
    std::conditional_t<std::is_unsigned_v<T> && sizeof(T) == 8, std::uint64_t, std::int64_t>>;

/// What reducing no values gives.
template <class T>
constexpr T identity_of(Reduction how) {
  using Limits = std::numeric_limits<T>;
  if (how == Reduction::min) return Limits::has_infinity ? Limits::infinity() : Limits::max();
  if (how != Reduction::max && how != Reduction::log_sum) return 0;
  return Limits::has_infinity ? static_cast<T>(-Limits::infinity()) : Limits::lowest();
}

inline RawValue raw_identity(Reduction how, StepType type) {
  return with_number(type, [how]<class T>(T) { return to_raw(identity_of<T>(how)); });
}

template <class T>
[[gnu::always_inline]] constexpr T reduced(Reduction how, T a, T b) {
  if constexpr (std::integral<T>) {
    if (how == Reduction::bits) return a | b;
  } else if (how == Reduction::log_sum) {
    const T high = std::max(a, b);
    return std::isinf(high) ? high : high + std::log1p(std::exp(std::min(a, b) - high));
  }
  return how == Reduction::min ? std::min(a, b) : how == Reduction::max ? std::max(a, b) : a + b;
}

}  // namespace skerry::detail
