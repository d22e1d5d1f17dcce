#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "input.hpp"
#include "plan_options.hpp"
#include "skerry/entries.hpp"
#include "skerry/semiring.hpp"

namespace skerry::app {

/// What `--semiring` and `--precision` ask for.
class Arithmetic {
 public:
  /// Throws an Error for a name that it does not know.
  explicit Arithmetic(const Arguments& arguments);

  static Option option();

  /// Collective. Calls `use(S{})` for the semiring S in which to multiply the `factors`. Unless a
  /// precision was named, no integer is rounded: a product that doubles might round is made in
  /// integers, and one beside reals is an Error.
  template <class Use>
  void visit(const std::vector<const Entries*>& factors, Use&& use) const {
    if (semiring_ == "or-and") return use(OrAnd{});
    const bool has_complex_input =
        std::ranges::any_of(factors, [](auto* f) { return is_complex(*f); });
    if (has_complex_input) require_unordered();
    const Precision precision = precision_ ? *precision_ : precision_for(factors);
    if (precision == Precision::f32) return over<float>(use);
    if (precision == Precision::i64) return over<std::int64_t>(use);
    has_complex_input ? use(PlusTimes<Complex>{}) : over<double>(use);
  }

 private:
  Precision precision_for(const std::vector<const Entries*>& factors) const;
  void require_unordered() const;

  template <class T, class Use>
  void over(Use& use) const {
    if (semiring_ == "min-plus") return use(MinPlus<T>{});
    if (semiring_ == "max-min") return use(MaxMin<T>{});
    if (semiring_ == "min-second") return use(MinSecond<T>{});
    use(PlusTimes<T>{});
  }

  std::string semiring_;
  std::optional<Precision> precision_;
};

/// Those in a multiplication and an addition.
template <class T>
inline constexpr int flops_per_term = std::is_same_v<T, Complex> ? 8 : 2;

}  // namespace skerry::app
