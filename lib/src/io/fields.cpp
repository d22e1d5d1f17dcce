#include "io/fields.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace skerry::detail {
namespace {

// The no-break space, the byte-order mark, and the end-of-file mark of DOS.
constexpr std::array<std::string_view, 7> spaces{" ",    "\t",       "\f",          "\v",
                                                 "\x1A", "\xC2\xA0", "\xEF\xBB\xBF"};

bool is_visible_ascii(char c) {
  return c > ' ' && c < '\x7F';
}

// Where the quote is that closes the one at `open`. A doubled quote stands for itself.
std::size_t closing_quote(std::string_view line, std::size_t open) {
  std::size_t at = line.find('"', open + 1);
  while (at != line.npos && line.substr(at).starts_with("\"\"")) at = line.find('"', at + 2);
  return at;
}

}  // namespace

std::string_view trim(std::string_view text) {
  for (std::size_t before = 0; before != text.size() && !text.empty();) {
    if (is_visible_ascii(text.front()) && is_visible_ascii(text.back())) break;
    before = text.size();
    for (const std::string_view space : spaces) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

bool is_error_value(std::string_view text) {
  constexpr std::array errors{"#N/A", "#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"};
  return std::ranges::any_of(errors, [&](const char* error) { return text.starts_with(error); });
}

bool starts_comment(std::string_view text) {
  return text.starts_with('%') || (text.starts_with('#') && !is_error_value(text));
}

bool is_plain_comment(std::string_view line) {
  line = trim(line);
  return starts_comment(line) && (line.size() == 1 || is_blank(line[1]) || line[1] == line[0]);
}

bool is_remark(std::string_view line) {
  line = trim(line);
  return line.empty() || starts_comment(line);
}

char separator_in(std::string_view line) {
  if (line.find(';') != line.npos) return ';';
  return line.find(',') != line.npos ? ',' : ' ';
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

std::string shown(std::string_view text) {
  if (text.empty()) return "nothing";
  std::size_t length = std::min<std::size_t>(text.size(), 60);
  const auto continues_character = [](char c) { return (c & 0xC0) == 0x80; };
  while (length > 0 && length < text.size() && continues_character(text[length])) --length;
  std::string result = "'";
  for (const char c : text.substr(0, length)) {
    const auto byte = static_cast<unsigned char>(c);
    result += byte < ' ' && c != '\t' ? fmt::format("\\x{:02x}", byte) : std::string(1, c);
  }
  return result + (length < text.size() ? "...'" : "'");
}

std::string Field::unquoted() const {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    plain += text[i];
    if (quoted && text[i] == '"') ++i;
  }
  return plain;
}

void Fields::split(std::string_view line) {
  if (const auto fault = split_unless_broken(line)) {
    throw BadLine(fmt::format("found {}, where a quoted field must close just before a separator",
                              shown(line)),
                  *fault);
  }
}

Fields& Fields::try_split(std::string_view line) {
  if (split_unless_broken(line)) fields_.resize(width_ = 0);
  return *this;
}

std::optional<Surprise> Fields::split_unless_broken(std::string_view line) {
  fields_.clear();
  if (line.starts_with("\xEF\xBB\xBF")) line.remove_prefix(3);
  for (std::size_t at = 0; at <= line.size(); ++at) {
    while (at < line.size() && is_blank(line[at]) && (separator_ != '\t' || line[at] == ' ')) ++at;
    Field field{.text = {}, .quoted = at < line.size() && line[at] == '"'};
    if (field.quoted) {
      const std::size_t close = closing_quote(line, at);
      if (close == line.npos) return Surprise::quoted_lines;
      field.text = trim(line.substr(at + 1, close - at - 1));
      at = close + 1;
    }
    const std::size_t start = at;
    while (at < line.size() && !is_separator(line[at])) ++at;
    const std::string_view bare = trim(line.substr(start, at - start));
    if (field.quoted && !bare.empty()) return Surprise::none;
    if (!field.quoted) field.text = bare;
    if (separator_ != ' ' || field.quoted || !bare.empty()) fields_.push_back(field);
  }
  width_ = fields_.size();
  while (!fields_.empty() && fields_.back().text.empty()) fields_.pop_back();
  return std::nullopt;
}

void Fields::drop_comment() {
  if (separator_ != ' ') return;
  const auto is_comment = [](const Field& field) {
    return !field.quoted && starts_comment(field.text);
  };
  fields_.erase(std::find_if(fields_.begin(), fields_.end(), is_comment), fields_.end());
  width_ = fields_.size();
}

}  // namespace skerry::detail
