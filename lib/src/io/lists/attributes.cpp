#include "io/lists/attributes.hpp"

#include <algorithm>

#include "io/fields.hpp"

namespace skerry::detail {
namespace {

// Up to the next `stop` outside strings and brackets, which is passed over.
std::string_view take_literal(std::string_view& text, char stop) {
  std::size_t end = 0;
  char quote = '\0';
  for (int depth = 0; end < text.size() && (quote != '\0' || depth > 0 || text[end] != stop);
       ++end) {
    const char c = text[end];
    if (quote != '\0') {
      if (c == '\\') ++end;
      if (c == quote) quote = '\0';
    } else if (c == '\'' || c == '"') {
      quote = c;
    } else {
      depth += int{c == '(' || c == '[' || c == '{'} - int{c == ')' || c == ']' || c == '}'};
    }
  }
  std::string_view literal = trim(text.substr(0, end));
  text.remove_prefix(std::min(end + 1, text.size()));
  // NumPy prints np.float64(2.5).
  if (literal.starts_with("np.") && literal.ends_with(')')) {
    literal.remove_prefix(literal.find('(') + 1);
    literal.remove_suffix(1);
  }
  const bool is_string = literal.size() > 1 && (literal.back() == '\'' || literal.back() == '"');
  return is_string ? literal.substr(1, literal.size() - 2) : literal;
}

}  // namespace

std::string_view take_attributes(std::string_view& line) {
  const std::string_view text = trim(line);
  if (!text.ends_with('}')) return {};
  const std::size_t open = std::min({text.find("{'"), text.find("{\""), text.rfind("{}")});
  if (open == text.npos || open == 0 || text.substr(open - 1).find_first_of(" \t,;|") != 0)
    return {};
  line = text.substr(0, open - 1);
  return text.substr(open);
}

std::vector<Attribute> attributes_in(std::string_view dictionary) {
  std::vector<Attribute> attributes;
  if (dictionary.empty()) return attributes;
  for (std::string_view rest = dictionary.substr(1, dictionary.size() - 2); !trim(rest).empty();) {
    const std::string_view key = take_literal(rest, ':');
    attributes.push_back({key, take_literal(rest, ',')});
  }
  return attributes;
}

}  // namespace skerry::detail
