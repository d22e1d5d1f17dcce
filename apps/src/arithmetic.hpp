#pragma once

#include <optional>
#include <string>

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

  /// Collective. Unless a precision was named, throws an Error if an input's integer would be
  /// rounded.
  void require_exact(const Entries& input) const;

  /// Calls `use(S{})` for the semiring S.
  template <class Use>
  void visit(bool has_complex_input, Use&& use) const {
    if (semiring_ == "or-and") return use(OrAnd{});
    if (has_complex_input) require_unordered();
    if (precision_ == Precision::f32) return over<float>(use);
    if (precision_ == Precision::i64) return over<std::int64_t>(use);
    has_complex_input ? use(PlusTimes<Complex>{}) : over<double>(use);
  }

 private:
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
