#pragma once

#include <string>

#include "skerry/detail/cpu/semiring_loops.hpp"
#include "skerry/expression.hpp"

namespace skerry::detail {

/// A code lasts as long as the program, so a device can know it by its address.
template <Semiring S>
const SemiringCode& code_of() {
  using T = typename S::Value;
  static const cpu::SemiringLoops<S> loops;
  static const SemiringCode code{type_of<T>,
                                 Scalar(S::zero()),
                                 S::add_source,
                                 S::multiply_source,
                                 std::is_same_v<S, PlusTimes<T>>,
                                 &loops};
  return code;
}

/// For an expression of T whose result is converted to Result.
template <ValueType Result, ValueType T, class Function>
const ExpressionCode& code_of(const Expression<Function>& expression) {
  const auto evaluate = [](const void* a, const void* b, const LocalIndex* places,
                           const Scalar& scalar, Extent items, void* out) {
    const T s = scalar.get<T>();
    for (std::size_t k = 0, i = items.offset; k < items.count; ++k, ++i) {
      as<Result>(out)[k] = static_cast<Result>(
          Function()(as<T>(a)[i], as<T>(b)[places != nullptr ? places[i] : i], s));
    }
  };
  static const std::string source(expression.source);
  static const ExpressionCode code{type_of<T>, type_of<Result>, source, evaluate};
  return code;
}

// The library has compiled these.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are keywords and types.
#define SKERRY_SEMIRINGS_OF_NUMBERS(PREFIX, T)        \
  PREFIX const SemiringCode& code_of<PlusTimes<T>>(); \
  PREFIX const SemiringCode& code_of<MinPlus<T>>();   \
  PREFIX const SemiringCode& code_of<MaxMin<T>>();    \
  PREFIX const SemiringCode& code_of<MinSecond<T>>();
// NOLINTEND(bugprone-macro-parentheses)
SKERRY_SEMIRINGS_OF_NUMBERS(extern template, float)
SKERRY_SEMIRINGS_OF_NUMBERS(extern template, double)
SKERRY_SEMIRINGS_OF_NUMBERS(extern template, std::int64_t)
extern template const SemiringCode& code_of<OrAnd>();
extern template const SemiringCode& code_of<PlusTimes<Complex>>();

}  // namespace skerry::detail
