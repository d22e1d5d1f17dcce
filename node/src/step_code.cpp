#include "skerry/detail/operators/step_code.hpp"

#include <algorithm>
#include <cctype>

namespace skerry::detail {
namespace {

bool is_in_name(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
}

}  // namespace

std::vector<std::string_view> tokens_of(std::string_view text) {
  std::vector<std::string_view> tokens;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t first = at++;
    while (at < text.size() && is_in_name(text[first]) && is_in_name(text[at])) ++at;
    if (text[first] != ' ') tokens.push_back(text.substr(first, at - first));
  }
  return tokens;
}

void StepCode::append_key(std::string& key) const {
  key.append(names).append(body) += static_cast<char>(result);
  for (const Capture& capture : captures) {
    const char kind = capture.array != nullptr ? 'a' : capture.total != nullptr ? 't' : 'n';
    key += {static_cast<char>(capture.type), writes(capture) ? 'w' : kind};
  }
}

std::vector<std::string_view> StepCode::name_list() const {
  std::vector<std::string_view> list = tokens_of(names);
  std::erase_if(list, [](std::string_view token) { return !is_in_name(token.front()); });
  return list;
}

// Only `name[from]` is sure not to be at `to`, and the reverse.
bool StepCode::may_read_at(std::size_t capture, std::string_view end) const {
  const std::string_view name = name_list()[capture];
  const std::vector<std::string_view> tokens = tokens_of(body);
  const std::string_view other = end == "to" ? "from" : "to";
  for (std::size_t i = 0; i + 3 < tokens.size(); ++i) {
    if (tokens[i] == name && !(tokens[i + 2] == other && tokens[i + 3] == "]")) return true;
  }
  return false;
}

}  // namespace skerry::detail
