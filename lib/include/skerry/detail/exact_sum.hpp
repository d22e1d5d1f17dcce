#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <span>
#include <string_view>

#include "skerry/detail/value_type.hpp"

// The kernels of plus-times wrap around, and those of min-plus saturate. Either way a result is
// right if it fits its type. A bound mostly shows that it will, and an exact sum settles the rest.
namespace skerry::detail {

/// Throws an Error of bad input, which says that `what` overflows.
[[noreturn]] void refuse_overflow(std::string_view what, Type type);

/// A sum of products, or the least of some sums, without overflow.
class ExactSum {
 public:
  explicit ExactSum(Type type, bool is_min_plus = false)
      : total_(is_min_plus ? infinite : 0),
        highest_(type == Type::i32 ? highest<std::int32_t> : highest<std::int64_t>),
        picks_(is_min_plus) {}
  ExactSum() : ExactSum(Type::i64) {}

  /// Adds the term a ⊗ b.
  void add(std::int64_t a, std::int64_t b) {
    if (!picks_) return take(Wide{a} * b);
    if (a != highest_ && b != highest_) take(Wide{a} + b);
  }
  void add(std::int64_t term) { add(term, picks_ ? 0 : 1); }
  void add(const ExactSum& other) {
    take(other.total_);
    carries_ += other.carries_;
  }

  /// Nothing if it overflows. Under min-plus, a finite one may not be the largest integer.
  std::optional<std::int64_t> value() const {
    if (picks_ && total_ == infinite) return highest_;
    const std::int64_t most = highest_ - (picks_ ? 1 : 0);
    if (carries_ != 0 || total_ < -highest_ - 1 || total_ > most) return std::nullopt;
    return static_cast<std::int64_t>(total_);
  }

 private:
  __extension__ using Wide = __int128;
  static constexpr Wide infinite = Wide{1} << 100;

  void take(Wide term) {
    if (picks_) {
      total_ = std::min(total_, term);
    } else if (__builtin_add_overflow(total_, term, &total_)) {
      carries_ += term > 0 ? 1 : -1;
    }
  }

  Wide total_;
  std::int64_t carries_ = 0;
  std::int64_t highest_;
  bool picks_;
};

/// At least the largest size among the values that are not the semiring's `zero`, and less than
/// twice that.
double size_bound(Type type, std::span<const std::byte> values, Scalar zero, int threads);

/// One of some integers of either width.
inline std::int64_t integer_at(Type type, const void* values, std::size_t i) {
  return with_integer(type, [&]<class T>(T) -> std::int64_t { return as<T>(values)[i]; });
}

inline std::int64_t integer_in(Type type, const Scalar& scalar) {
  return with_integer(type, [&]<class T>(T) -> std::int64_t { return scalar.get<T>(); });
}

/// How large a sum of so many terms can be, if their factors have at most these sizes.
inline double bound_of(bool is_min_plus, double a, double b, double terms = 1) {
  return is_min_plus ? a + b : a * b * terms;
}

/// With room for the rounding of the bound itself.
inline bool surely_fits(double bound, Type type) {
  return bound < (type == Type::i32 ? 0x1.fffp30 : 0x1.fffp62);
}

/// Follows the sums of repeated entries. One that wraps around may still come back.
class Carries {
 public:
  /// Before the `value` is added to the `sum` at a `place`. Only integers matter.
  template <class T>
  void note([[maybe_unused]] std::size_t place, [[maybe_unused]] T sum, [[maybe_unused]] T value) {
    if constexpr (IntegerType<T>) {
      type_ = type_of<T>;
      if (__builtin_add_overflow(sum, value, &sum)) carries_[place] += value > 0 ? 1 : -1;
    }
  }

  /// Throws an Error if a sum has overflowed.
  void require_none() const;

 private:
  std::map<std::size_t, std::int64_t> carries_;
  Type type_{};
};

}  // namespace skerry::detail
