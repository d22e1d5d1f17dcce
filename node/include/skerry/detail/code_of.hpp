#pragma once

#include <string>

#include "skerry/detail/cpu/semiring_loops.hpp"
#include "skerry/detail/exact_sum.hpp"
#include "skerry/expression.hpp"

namespace skerry::detail {

template <StoredType T>
constexpr std::string_view members_of() {
  if constexpr (RecordType<T>) {
    return T::members_source;
  } else {
    return {};
  }
}

/// A code lasts as long as the program, so a device can know it by its address.
template <Semiring S>
const SemiringCode& code_of() {
  using T = typename S::Value;
  static const cpu::SemiringLoops<S> loops;
  static const SemiringCode code{
      type_of<T>,           Scalar(S::zero()),  S::add_source, S::multiply_source,
      OfKind<S, PlusTimes>, OfKind<S, MinPlus>, &loops,        members_of<T>()};
  return code;
}

/// For values of any type: both operations are the "or" of their bits, which moves a value as it is
/// through sums and products with zeros.
const SemiringCode& bitwise_code(Type type);

/// Whether the text of an expression does more than compare its operands and pick among them.
bool has_arithmetic(std::string_view source);

/// The steps of a shared text take all integers at 64 bits.
template <class T, class Function>
using OperandOf =
    std::conditional_t<IntegerType<T> && expression::is_shared_text<Function>, std::int64_t, T>;

template <StoredType Result, StoredType T, class Function>
ExpressionCode::Rehearse* rehearsal_of([[maybe_unused]] std::string_view source) {
  using Plain = OperandOf<T, Function>;
  using Found = std::invoke_result_t<Function, Plain, Plain, Plain>;
  constexpr bool checks = IntegerType<T> && expression::is_shared_text<Function>;
  constexpr bool rounds = IntegerType<Result> && std::floating_point<Found>;
  constexpr bool narrows = IntegerType<Result> && sizeof(Found) > sizeof(Result);
  if constexpr (checks || rounds || narrows) {
    const bool only_picks = !rounds && (!narrows || std::same_as<Result, T>);
    if (checks && only_picks && !has_arithmetic(source)) return nullptr;
    return [](const void* a, const void* b, const LocalIndex* places, const Scalar& scalar,
              Extent items) {
      using Operand = std::conditional_t<checks, expression::Checked, T>;
      const Operand s = scalar.get<T>();
      for (std::size_t i = items.offset; i < items.end(); ++i) {
        [[maybe_unused]] const auto value = Function()(
            Operand(as<T>(a)[i]), Operand(as<T>(b)[places != nullptr ? places[i] : i]), s);
        if constexpr (rounds || narrows) {
          constexpr auto least = static_cast<double>(lowest<Result>);
          const auto real = static_cast<double>(value);
          expression::require_defined(real >= least && real < -least);
        }
      }
    };
  } else {
    return nullptr;
  }
}

/// For an expression of T whose result is converted to Result.
template <StoredType Result, StoredType T, class Function>
const ExpressionCode& code_of(const Expression<Function>& given) {
  const auto evaluate = [](const void* a, const void* b, const LocalIndex* places,
                           const Scalar& scalar, Extent items, void* out) {
    using Operand = OperandOf<T, Function>;
    const auto evaluate_with = [&, s = Operand(scalar.get<T>())](auto second) {
      for (std::size_t k = 0, i = items.offset; k < items.count; ++k, ++i)
        as<Result>(out)[k] =
            static_cast<Result>(Function()(Operand(as<T>(a)[i]), Operand(second(i)), s));
    };
    if (places == nullptr) return evaluate_with([=](std::size_t i) { return as<T>(b)[i]; });
    evaluate_with([=](std::size_t i) { return as<T>(b)[places[i]]; });
  };
  static const std::string source(given.source);
  static const ExpressionCode code{type_of<T>,      type_of<Result>,
                                   source,          expression::is_shared_text<Function>,
                                   evaluate,        rehearsal_of<Result, T, Function>(source),
                                   members_of<T>(), members_of<Result>()};
  return code;
}

/// The expression `b`.
const ExpressionCode& second_operand(Type type);

enum class Operation { add, multiply, multiply_reversed };

/// One of a semiring's operations as an expression.
template <Semiring S, Operation Which>
const ExpressionCode& operation_of() {
  using T = typename S::Value;
  constexpr bool multiplies = Which != Operation::add;
  constexpr bool reverses = Which == Operation::multiply_reversed;
  static const ExpressionCode code = [] {
    const auto function = [](T a, T b, T /*s*/) {
      return !multiplies ? S::add(a, b) : reverses ? S::multiply(b, a) : S::multiply(a, b);
    };
    ExpressionCode made =
        code_of<T, T>(Expression{function, multiplies ? std::string_view(S::multiply_source)
                                                      : std::string_view(S::add_source)});
    made.swaps_operands = reverses;
    if constexpr (IntegerType<T> && (OfKind<S, PlusTimes> || (OfKind<S, MinPlus> && multiplies))) {
      made.rehearse = [](const void* a, const void* b, const LocalIndex* /*places*/,
                         const Scalar& /*s*/, Extent items) {
        for (std::size_t i = items.offset; i < items.end(); ++i) {
          ExactSum exact(type_of<T>, OfKind<S, MinPlus>);
          exact.add(as<T>(a)[i], multiplies ? as<T>(b)[i] : 1);
          if (!multiplies) exact.add(as<T>(b)[i]);
          if (!exact.value()) refuse_overflow("an entry of the result", type_of<T>);
        }
      };
    }
    return made;
  }();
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
extern template const SemiringCode& code_of<PlusTimes<std::int32_t>>();
extern template const SemiringCode& code_of<OrAnd>();
extern template const SemiringCode& code_of<PlusTimes<Complex>>();

}  // namespace skerry::detail
