// OpenCL C can overload neither functions nor operators. Its `abs` is for integers alone, its `min`
// takes no mixed types, and it would treat a complex value's parts apart. So an expression is
// parsed, and each step is written out for the types that it meets.

#include "opencl/expression_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <utility>
#include <vector>

#include "skerry/error.hpp"

namespace skerry::detail::opencl {
namespace {

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

bool is_in_word(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '.';
}

// Of the name, number or operator with which some text starts.
std::size_t token_length(std::string_view text) {
  if (!is_in_word(text[0]))
    return is_one_of(text.substr(0, 2), {"<<", ">>", "<=", ">=", "==", "!=", "&&", "||"}) ? 2 : 1;
  const bool is_number = text[0] == '.' || (text[0] >= '0' && text[0] <= '9');
  const auto signs_exponent = [&](std::size_t i) {
    return is_number && is_one_of(text.substr(i, 1), {"+", "-"}) &&
           is_one_of(text.substr(i - 1, 1), {"e", "E", "p", "P"});
  };
  std::size_t length = 1;
  while (length < text.size() && (is_in_word(text[length]) || signs_exponent(length))) ++length;
  return length;
}

// 0 for what is no binary operator.
int precedence_of(std::string_view token) {
  constexpr std::pair<std::string_view, int> table[] = {
      {"||", 1}, {"&&", 2}, {"|", 3}, {"^", 4},  {"&", 5},  {"==", 6},
      {"!=", 6}, {"<", 7},  {">", 7}, {"<=", 7}, {">=", 7}, {"<<", 8},
      {">>", 8}, {"+", 9},  {"-", 9}, {"*", 10}, {"/", 10}, {"%", 10}};
  for (const auto& [name, precedence] : table) {
    if (name == token) return precedence;
  }
  return 0;
}

std::string as_complex(const ExpressionText& x) {
  return x.is_complex ? x.text : fmt::format("(Value)({}, 0)", x.text);
}

ExpressionText joined(const ExpressionText& x, std::string_view op, const ExpressionText& y) {
  if (!x.is_complex && !y.is_complex) return {fmt::format("({} {} {})", x.text, op, y.text)};
  if (op == "*" && !x.is_complex) return joined(y, op, x);
  if ((op == "*" || op == "/") && !y.is_complex)
    return {fmt::format("({} {} (double){})", x.text, op, y.text), true};
  if (op == "*" || op == "/")
    return {fmt::format("{}({}, {})", op == "*" ? "times" : "quotient", as_complex(x), y.text),
            true};
  const std::string parts = fmt::format("({} {} {})", as_complex(x), op, as_complex(y));
  if (op == "==" || op == "!=") return {(op == "==" ? "all" : "any") + parts};
  return {parts, true};
}

class Translator {
 public:
  Translator(std::string_view source, Type type) : source_(source), rest_(source), type_(type) {
    take();
  }

  ExpressionText whole() {
    ExpressionText result = conditional();
    expect("");
    return result;
  }

 private:
  [[noreturn]] void refuse(std::string_view what) const {
    throw Error(Fault::bad_input,
                fmt::format("the expression {} cannot run on OpenCL, for its {}", source_, what));
  }

  std::string_view take() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(' '), rest_.size()));
    const std::string_view token = rest_.substr(0, rest_.empty() ? 0 : token_length(rest_));
    rest_.remove_prefix(token.size());
    return std::exchange(next_, token);
  }

  bool accept(std::string_view token) {
    if (next_ != token) return false;
    take();
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) refuse(fmt::format("'{}'", next_));
  }

  ExpressionText conditional() {
    ExpressionText condition = binary(1);
    if (!accept("?")) return condition;
    const ExpressionText x = conditional();
    expect(":");
    const ExpressionText y = conditional();
    const bool is_complex = x.is_complex || y.is_complex;
    // OpenCL takes no real number for a condition.
    return {fmt::format("({} != 0 ? {} : {})", condition.text, is_complex ? as_complex(x) : x.text,
                        is_complex ? as_complex(y) : y.text),
            is_complex};
  }

  ExpressionText binary(int least) {
    ExpressionText left = operand();
    while (precedence_of(next_) >= least) {
      const std::string_view op = take();
      left = joined(left, op, binary(precedence_of(op) + 1));
    }
    return left;
  }

  ExpressionText operand() {
    const std::string_view token = take();
    if (is_one_of(token, {"+", "-", "!", "~"})) {
      const ExpressionText x = operand();
      return {fmt::format("({}{})", token, x.text), x.is_complex};
    }
    if (token == "(") return in_parentheses();
    if (token.empty() || !is_in_word(token[0])) refuse(fmt::format("'{}'", token));
    if (!accept("("))
      return {std::string(token), type_ == Type::complex && is_one_of(token, {"a", "b", "s"})};
    std::vector<ExpressionText> arguments{conditional()};
    while (accept(",")) arguments.push_back(conditional());
    expect(")");
    return call(token, arguments);
  }

  ExpressionText in_parentheses() {
    std::string cast;
    while (is_one_of(next_, {"bool", "char", "short", "int", "long", "float", "double", "signed",
                             "unsigned", "ushort", "uint", "ulong", "size_t"}))
      cast += fmt::format("{} ", take());
    if (cast.empty()) {
      ExpressionText inner = conditional();
      expect(")");
      return inner;
    }
    expect(")");
    return {fmt::format("(({}){})", cast, operand().text)};
  }

  ExpressionText call(std::string_view name, const std::vector<ExpressionText>& arguments) const {
    const ExpressionText& x = arguments.front();
    const ExpressionText& y = arguments.back();
    if (name == "plus") return joined(x, type_ == Type::boolean ? "||" : "+", y);
    if (name == "times") return joined(x, "*", y);
    if (name == "conj") return {x.is_complex ? "conjugate(" + x.text + ")" : x.text, x.is_complex};
    if (name == "real") return {x.is_complex ? fmt::format("({}).x", x.text) : x.text};
    if (name == "imag") return {x.is_complex ? fmt::format("({}).y", x.text) : inexact({"0"})};
    if (name == "abs" && x.is_complex) return {fmt::format("hypot(({0}).x, ({0}).y)", x.text)};
    if (std::ranges::any_of(arguments, &ExpressionText::is_complex))
      refuse(fmt::format("{} of a complex value", name));

    if (name == "abs") return {fmt::format("({0} > 0 ? {0} : 0 - {0})", x.text)};
    if (is_one_of(name, {"min", "lesser", "max", "greater"})) {
      return {fmt::format("({0} {2} {1} || {0} != {0} ? {0} : {1})", x.text, y.text,
                          name == "min" || name == "lesser" ? '<' : '>')};
    }
    if (name == "pow") {
      return {fmt::format("pow(({2}){0}, ({2}){1})", x.text, y.text,
                          type_ == Type::f32 ? "float" : "double")};
    }
    if (is_one_of(name, {"sqrt", "exp", "log", "floor", "ceil", "isnan", "isinf"}))
      return {fmt::format("{}{}", name, inexact(x))};
    std::string list;
    for (const ExpressionText& argument : arguments)
      list += (list.empty() ? "" : ", ") + argument.text;
    return {fmt::format("{}({})", name, list)};
  }

  std::string inexact(const ExpressionText& x) const {
    return fmt::format("({} * {})", x.text, type_ == Type::f32 ? "1.0f" : "(double)1");
  }

  std::string_view source_;
  std::string_view rest_;
  std::string_view next_;
  Type type_;
};

}  // namespace

ExpressionText translate(std::string_view source, Type type) {
  return Translator(source, type).whole();
}

}  // namespace skerry::detail::opencl
