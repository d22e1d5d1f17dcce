// The codes that only move values, and so serve all types of one size.

#include "skerry/detail/code_of.hpp"

namespace skerry::detail {
namespace {

template <std::size_t Words>
struct Bitwise {
  struct Value {
    static constexpr std::string_view members_source = Words == 1   ? "uint bits;"
                                                       : Words == 2 ? "uint2 bits;"
                                                                    : "uint4 bits;";
    std::array<std::uint32_t, Words> bits;
  };

  static Value zero() { return {}; }
  static Value add(Value a, Value b) {
    for (std::size_t i = 0; i < Words; ++i) a.bits[i] |= b.bits[i];
    return a;
  }
  static Value multiply(Value a, Value b) { return add(a, b); }
  static constexpr std::string_view add_source = "(Value){a.bits | b.bits}";
  static constexpr std::string_view multiply_source = add_source;
};

template <class Visit>
decltype(auto) with_bitwise(Type type, Visit visit) {
  const std::size_t bytes = bytes_of(type);
  if (bytes == 1) return visit(OrAnd{});
  return bytes == 4 ? visit(Bitwise<1>{}) : bytes == 8 ? visit(Bitwise<2>{}) : visit(Bitwise<4>{});
}

}  // namespace

const SemiringCode& bitwise_code(Type type) {
  return with_bitwise(type, []<class S>(S) -> const SemiringCode& { return code_of<S>(); });
}

const ExpressionCode& second_operand(Type type) {
  return with_bitwise(type, []<class S>(S) -> const ExpressionCode& {
    using T = typename S::Value;
    return code_of<T, T>(Expression{[](T /*a*/, T b, T /*s*/) { return b; }, "b"});
  });
}

}  // namespace skerry::detail
