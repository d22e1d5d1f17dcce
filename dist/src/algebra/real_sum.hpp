#pragma once

#include <cmath>

#include "skerry/semiring.hpp"

namespace skerry::detail {

/// A sum of products in a range that none of them leaves. Whether a kernel's sum overflows, and to
/// which side, can depend on the order of the terms; this knows what the orders can give.
template <class T>
class RealSum {
 public:
  void add(T a, T b) {
    const long double term = static_cast<long double>(a) * b;
    (term > 0 ? rise_ : fall_) += term;
  }

  bool can_overflow() const { return can_rise() || can_fall(); }

  /// With up to `growth` roundings of the terms' sizes.
  bool admits(T found, double growth) const {
    const long double sum = rise_ + fall_;
    if (std::isnan(found)) return std::isnan(sum) || (can_rise() && can_fall());
    if (!std::isfinite(sum)) return found == sum;
    if (std::isinf(found)) return found > 0 ? can_rise() : can_fall();
    return std::abs(found - sum) <= 2 * Limits::epsilon() * growth * (rise_ - fall_);
  }

 private:
  using Limits = std::numeric_limits<T>;
  static constexpr long double brink = Limits::max() * (1 - 16.0L * Limits::epsilon());

  bool can_rise() const { return rise_ >= brink; }
  bool can_fall() const { return !(fall_ > -brink); }

  long double rise_ = 0;
  long double fall_ = 0;  // With any NaN.
};

template <>
class RealSum<Complex> {
 public:
  void add(Complex a, Complex b) {
    real_.add(a.real(), b.real());
    real_.add(-a.imag(), b.imag());
    imaginary_.add(a.real(), b.imag());
    imaginary_.add(a.imag(), b.real());
  }

  bool can_overflow() const { return real_.can_overflow() || imaginary_.can_overflow(); }

  bool admits(Complex found, double growth) const {
    return real_.admits(found.real(), 2 * growth) && imaginary_.admits(found.imag(), 2 * growth);
  }

 private:
  RealSum<double> real_;
  RealSum<double> imaginary_;
};

}  // namespace skerry::detail
