#include "opencl/definitions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

#include "opencl/expression_text.hpp"
#include "skerry/detail/arithmetic.hpp"
#include "skerry/detail/require.hpp"

namespace skerry::detail::opencl {
namespace {

struct TypeText {
  const char* name;
  const char* kind;
};

TypeText text_of(Type type) {
  constexpr std::array<TypeText, 5> texts{{{"float", "REAL"},
                                           {"double", "REAL"},
                                           {"long", "INTEGER"},
                                           {"uchar", "BOOLEAN"},
                                           {"double2", "COMPLEX"}}};
  return texts.at(to_size(type));
}

bool needs_fp64(Type type) {
  return type == Type::f64 || type == Type::complex;
}

std::string define_type(Type type, const char* name) {
  return fmt::format("{}typedef {} {};\n",
                     needs_fp64(type) ? "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n" : "",
                     text_of(type).name, name);
}

std::string define_value(Type type) {
  return define_type(type, "Value") + fmt::format("#define {}\n", text_of(type).kind);
}

std::string define(const char* name, std::string_view expression) {
  std::string line(expression);
  std::ranges::replace(line, '\n', ' ');
  return fmt::format("#define {} ({})\n", name, line);
}

// By its bits, which spell infinities exactly.
std::string literal(Type type, Scalar scalar) {
  const auto [low, high] = std::bit_cast<std::array<std::uint64_t, 2>>(scalar.bytes);
  if (type == Type::boolean) return fmt::format("(uchar){}", low);
  if (type == Type::f32) return fmt::format("as_float({}u)", low);
  if (type == Type::complex) return fmt::format("as_double2((ulong2)({}ul, {}ul))", low, high);
  return fmt::format("as_{}({}ul)", text_of(type).name, low);
}

// An atomic sum of complex values is made part by part, each with the other as in the zero. Some
// pairs of different sizes and signs show whether the addition allows that.
bool adds_parts_apart(const SemiringCode& code) {
  const auto add = [&](Complex sum, Complex term) {
    code.cpu->add(&term, nullptr, &sum, {0, 1});
    return sum;
  };
  const auto zero = code.zero.get<Complex>();
  constexpr std::array<Complex, 5> samples{{{1, 8}, {4, 2}, {-3, 5}, {4, -7}, {0.5, 0.25}}};
  for (const Complex sum : samples) {
    for (const Complex term : samples) {
      const Complex apart{add({sum.real(), zero.imag()}, term).real(),
                          add({zero.real(), sum.imag()}, term).imag()};
      if (apart != add(sum, term)) return false;
    }
  }
  return true;
}

std::string define_atomics(const SemiringCode& code) {
  require(code.type != Type::complex || adds_parts_apart(code),
          "this product adds by atomics on OpenCL, so the semiring's addition must treat the two "
          "parts of a complex value apart; run it on the CPU");
  std::string text = bytes_of(code.type) <= sizeof(std::uint32_t)
                         ? "typedef uint Bits;\n#define SWAP atomic_cmpxchg\n"
                         : "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n"
                           "typedef ulong Bits;\n#define SWAP atom_cmpxchg\n";
  // The instruction for single precision would flush denormal numbers to zero.
  if (code.is_plus_times && code.type == Type::f64) text += "#define PLAIN_REAL_SUM\n";
  return text;
}

}  // namespace

std::string definitions_of(const SemiringCode& code, bool atomics) {
  return define_value(code.type) + define("ZERO", literal(code.type, code.zero)) +
         define("ADD", code.add) + define("MULTIPLY", code.multiply) +
         (is_float_sum(code) ? "#define FLOAT_SUM\n" : "") + (atomics ? define_atomics(code) : "");
}

std::string definitions_of(const ExpressionCode& code) {
  const auto [text, is_complex] =
      code.is_shared_text ? translate(code.source, code.type)
                          : ExpressionText{std::string(code.source), code.type == Type::complex};
  const bool widens = code.result == Type::complex && !is_complex;
  const char* conversion = code.result == Type::boolean
                               ? "#define SELECTS\n#define AS_RESULT(e) ((e) != 0)\n"
                           : widens ? "#define AS_RESULT(e) (Result)(e, 0)\n"
                                    : "#define AS_RESULT(e) (Result)(e)\n";
  return define_value(code.type) + define_type(code.result, "Result") + define("EXPRESSION", text) +
         conversion;
}

}  // namespace skerry::detail::opencl
