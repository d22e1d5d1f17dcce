#pragma once

#include <variant>

#include "skerry/detail/block_builder.hpp"
#include "skerry/detail/value_type.hpp"
#include "skerry/entries.hpp"

// Between the values of Entries and those of a matrix or a vector.
namespace skerry::detail {

/// The value of an entry's mirror image.
template <ValueType T>
T mirrored(T value, Symmetry symmetry) {
  if constexpr (std::is_same_v<T, Complex>) {
    if (symmetry == Symmetry::hermitian) return std::conj(value);
  }
  if (symmetry != Symmetry::skew) return value;
  if constexpr (std::is_integral_v<T>) {
    return times(value, static_cast<T>(-1));
  } else {
    return -value;
  }
}

inline NoValue mirrored(NoValue none, Symmetry /*symmetry*/) {
  return none;
}

/// Throws an Error if that would overflow.
void require_mirror_image(std::int64_t value, Symmetry symmetry, Type type);

/// Collective. Throws an Error that names a value of the entries that the type cannot hold.
void require_convertible(const Entries& entries, Type type);

/// The value of tuple i, which must be convertible. A missing one is 1.
template <ValueType T>
T value_at(const Entries& entries, std::size_t i) {
  const auto convert = [i]<class Kind>(const Kind& values) -> T {
    if constexpr (std::is_same_v<Kind, std::monostate>) {
      return T(1);
    } else if constexpr (std::is_same_v<T, bool>) {
      return values[i] != typename Kind::value_type{};
    } else if constexpr (std::is_same_v<Kind, Buffer<Complex>> != std::is_same_v<T, Complex>) {
      return static_cast<T>(static_cast<double>(std::real(values[i])));
    } else {
      return static_cast<T>(values[i]);
    }
  };
  return std::visit(convert, entries.values);
}

/// The values of the tuples or of their mirror images, for a loop over many. T may be NoValue.
template <class T>
class EntryValues {
 public:
  explicit EntryValues(const Entries& entries) : entries_(entries) {
    const auto note = [&]<class Kind>(const Kind& values) {
      if constexpr (std::is_same_v<Kind, Buffer<T>>) given_ = values.data();
    };
    std::visit(note, entries.values);
  }

  /// Null if they must be converted.
  const T* as_given() const { return given_; }

  T operator()([[maybe_unused]] std::size_t i, [[maybe_unused]] bool is_mirrored) const {
    if constexpr (std::is_same_v<T, NoValue>) {
      return {};
    } else {
      const T value = given_ != nullptr ? given_[i] : value_at<T>(entries_, i);
      return is_mirrored ? mirrored(value, entries_.symmetry) : value;
    }
  }

 private:
  const Entries& entries_;
  const T* given_ = nullptr;
};

/// How Entries hold a T.
template <ValueType T>
using Stored = std::conditional_t<std::is_integral_v<T>, std::int64_t,
                                  std::conditional_t<std::is_same_v<T, Complex>, Complex, double>>;

}  // namespace skerry::detail
