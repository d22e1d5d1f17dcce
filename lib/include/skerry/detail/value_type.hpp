#pragma once

#include <array>
#include <cstddef>
#include <cstring>

#include "skerry/semiring.hpp"

// Most code only moves values. It sees them as bytes, and so is compiled once for all types.
namespace skerry::detail {

enum class Type { f32, f64, i64, boolean, complex, i32, record4, record8, record16 };

constexpr Type record_of(std::size_t bytes) {
  return bytes == 4 ? Type::record4 : bytes == 8 ? Type::record8 : Type::record16;
}

constexpr bool is_record(Type type) {
  return type >= Type::record4;
}

constexpr bool is_integer(Type type) {
  return type == Type::i32 || type == Type::i64;
}

template <StoredType T>
inline constexpr Type type_of = RecordType<T>                   ? record_of(sizeof(T))
                                : std::same_as<T, float>        ? Type::f32
                                : std::same_as<T, double>       ? Type::f64
                                : std::same_as<T, std::int32_t> ? Type::i32
                                : std::same_as<T, std::int64_t> ? Type::i64
                                : std::same_as<T, bool>         ? Type::boolean
                                                                : Type::complex;

/// Returns `visit(T{})` for the T that `type` names. A record gets a number of its size, which
/// serves to move it.
template <class Visit>
constexpr decltype(auto) with_type(Type type, Visit&& visit) {
  if (type == Type::f32) return visit(float{});
  if (type == Type::f64) return visit(double{});
  if (type == Type::i64 || type == Type::record8) return visit(std::int64_t{});
  if (type == Type::i32 || type == Type::record4) return visit(std::int32_t{});
  if (type == Type::boolean) return visit(bool{});
  return visit(Complex{});
}

/// The same for one of the two integers.
template <class Visit>
constexpr decltype(auto) with_integer(Type type, Visit&& visit) {
  return type == Type::i32 ? visit(std::int32_t{}) : visit(std::int64_t{});
}

constexpr std::size_t bytes_of(Type type) {
  return with_type(type, [](auto value) { return sizeof value; });
}

template <class T>
T* as(void* bytes) {
  return static_cast<T*>(bytes);
}

template <class T>
const T* as(const void* bytes) {
  return static_cast<const T*>(bytes);
}

/// One value of any type.
struct Scalar {
  alignas(Complex) std::array<std::byte, sizeof(Complex)> bytes{};

  Scalar() = default;
  template <StoredType T>
  explicit Scalar(T value) {
    std::memcpy(bytes.data(), &value, sizeof value);
  }

  template <StoredType T>
  T get() const {
    T value;
    std::memcpy(static_cast<void*>(&value), bytes.data(), sizeof value);
    return value;
  }
};

}  // namespace skerry::detail
