#include "opencl/definitions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

#include "opencl/expression_text.hpp"
#include "skerry/detail/arithmetic.hpp"
#include "skerry/detail/code_of.hpp"
#include "skerry/detail/require.hpp"

namespace skerry::detail::opencl {
namespace {

struct TypeText {
  const char* name;
  const char* kind;
};

TypeText text_of(Type type) {
  constexpr std::array<TypeText, 6> texts{{{"float", "REAL"},
                                           {"double", "REAL"},
                                           {"long", "INTEGER"},
                                           {"uchar", "BOOLEAN"},
                                           {"double2", "COMPLEX"},
                                           {"int", "INTEGER"}}};
  return texts.at(to_size(type));
}

// The array of a record cannot be declared unless both compilers give it one size.
std::string define_type(Type type, std::string_view members, const char* name) {
  const std::string text =
      is_record(type) ? fmt::format(
                            "typedef struct {{ {0} }} {1};\n"
                            "typedef char {1}_has_the_hosts_size[sizeof({1}) == {2} ? 1 : -1];\n",
                            members, name, bytes_of(type))
                      : fmt::format("typedef {} {};\n", text_of(type).name, name);
  const bool needs_fp64 = text.find("double") != std::string::npos;
  return (needs_fp64 ? "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n" : "") + text;
}

std::string define_value(Type type, std::string_view members) {
  return define_type(type, members, "Value") +
         fmt::format("#define {}\n", is_record(type) ? "RECORD" : text_of(type).kind);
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
  if (is_record(type))
    return fmt::format("((union {{ ulong halves[2]; Value value; }}){{{{{}ul, {}ul}}}}).value", low,
                       high);
  if (bytes_of(type) == 4) return fmt::format("as_{}({}u)", text_of(type).name, low);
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
  require(
      code.type != Type::record16 || &code == &bitwise_code(code.type),
      "this adds by atomics on OpenCL, which take a struct of at most 8 bytes; run it on the CPU");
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
  return define_value(code.type, code.members) + define("ZERO", literal(code.type, code.zero)) +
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
                           : is_record(code.result) ? "#define AS_RESULT(e) (e)\n"
                           : widens                 ? "#define AS_RESULT(e) (Result)(e, 0)\n"
                                                    : "#define AS_RESULT(e) (Result)(e)\n";
  const bool is_one_record = is_record(code.result) && code.members == code.result_members;
  return define_value(code.type, code.members) +
         (is_one_record ? "typedef Value Result;\n"
                        : define_type(code.result, code.result_members, "Result")) +
         fmt::format("typedef {} Operand;\n",
                     code.is_shared_text && is_integer(code.type) ? "long" : "Value") +
         fmt::format("#define OPERANDS Operand {}, Operand {}\n", code.swaps_operands ? 'b' : 'a',
                     code.swaps_operands ? 'a' : 'b') +
         define("EXPRESSION", text) + conversion;
}

}  // namespace skerry::detail::opencl
