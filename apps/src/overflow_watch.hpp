#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "skerry/error.hpp"
#include "skerry/magnitudes.hpp"
#include "skerry/matrix.hpp"
#include "skerry/vector.hpp"

namespace skerry::app {

/// Refuses a result of reals in which finite inputs have become `inf` or `nan`. All is collective.
template <class T>
class OverflowWatch {
 public:
  /// One that passes anything.
  OverflowWatch() = default;

  /// For any result of these inputs, such as a solve's.
  static OverflowWatch over(const std::vector<const Entries*>& inputs) {
    const auto is_finite = [](const Entries* input) { return std::isfinite(largest_size(*input)); };
    return OverflowWatch(!std::is_integral_v<T> && std::ranges::all_of(inputs, is_finite));
  }

  /// For their product, which a bound mostly clears beforehand.
  static OverflowWatch over_product(const std::vector<const Entries*>& factors) {
    const double limit = std::is_same_v<T, float> ? 0x1p126 : 0x1p1020;
    return std::is_integral_v<T> || stays_below(limit, factors) ? OverflowWatch() : over(factors);
  }

  /// Whether it must see the result.
  bool is_on() const { return is_on_; }

  void inspect(const Matrix<T>& result) const {
    if (is_on_ && !std::isfinite(largest_size(result.local_entries()))) refuse();
  }

  void inspect(const AnyVector<T>& result) const {
    const auto is_odd = [](T value) {
      return !std::isfinite(std::real(value)) || !std::isfinite(std::imag(value));
    };
    const Communicator& world = result.distribution()->grid().world();
    if (is_on_ && world.any(std::ranges::any_of(result.values(), is_odd))) refuse();
  }

 private:
  explicit OverflowWatch(bool is_on) : is_on_(is_on) {}

  [[noreturn]] static void refuse() {
    throw Error(Fault::bad_input,
                std::is_same_v<T, float>
                    ? "the result overflows single precision; give --precision double"
                    : "the result overflows double precision; scale the values down");
  }

  bool is_on_ = false;
};

}  // namespace skerry::app
