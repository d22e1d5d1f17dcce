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
                                 std::is_same_v<S, MinPlus<T>>,
                                 &loops};
  return code;
}

/// Whether the text of an expression does more than compare its operands and pick among them.
bool has_arithmetic(std::string_view source);

template <ValueType Result, ValueType T, class Function>
ExpressionCode::Rehearse* rehearsal_of([[maybe_unused]] std::string_view source) {
  constexpr bool checks = std::same_as<T, std::int64_t> && expression::is_shared_text<Function>;
  constexpr bool narrows = std::same_as<Result, std::int64_t> &&
                           std::floating_point<std::invoke_result_t<Function, T, T, T>>;
  if constexpr (checks || narrows) {
    if (!narrows && !has_arithmetic(source)) return nullptr;
    return [](const void* a, const void* b, const LocalIndex* places, const Scalar& scalar,
              Extent items) {
      using Operand = std::conditional_t<checks, expression::Checked, T>;
      const Operand s = scalar.get<T>();
      for (std::size_t i = items.offset; i < items.end(); ++i) {
        [[maybe_unused]] const auto value = Function()(
            Operand(as<T>(a)[i]), Operand(as<T>(b)[places != nullptr ? places[i] : i]), s);
        if constexpr (narrows) expression::require_defined(value >= -0x1p63 && value < 0x1p63);
      }
    };
  } else {
    return nullptr;
  }
}

/// For an expression of T whose result is converted to Result.
template <ValueType Result, ValueType T, class Function>
const ExpressionCode& code_of(const Expression<Function>& given) {
  const auto evaluate = [](const void* a, const void* b, const LocalIndex* places,
                           const Scalar& scalar, Extent items, void* out) {
    const T s = scalar.get<T>();
    for (std::size_t k = 0, i = items.offset; k < items.count; ++k, ++i) {
      as<Result>(out)[k] = static_cast<Result>(
          Function()(as<T>(a)[i], as<T>(b)[places != nullptr ? places[i] : i], s));
    }
  };
  static const std::string source(given.source);
  static const ExpressionCode code{type_of<T>, type_of<Result>,
                                   source,     expression::is_shared_text<Function>,
                                   evaluate,   rehearsal_of<Result, T, Function>(source)};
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
