#include "skerry/detail/io/quoted_lines.hpp"

#include <utility>

#include "io/fields.hpp"

namespace skerry::detail {

QuotedLines::Place QuotedLines::after(char c) const {
  if (place_ == Place::quoted) return c == '"' ? Place::after_quote : Place::quoted;
  if (is_line_end(c)) return Place::line_start;
  if (place_ == Place::comment) return place_;
  if (place_ == Place::quoted_word) return c == '"' ? Place::after_blank : place_;
  if (c == ',' || c == ';' || c == '\t' || c == '|') return Place::field_start;
  // A quote after a blank may be a field's or not, so it holds for its own line alone.
  if (c == '"' && place_ == Place::after_blank) return Place::quoted_word;
  if (c == '"' && place_ != Place::bare) return Place::quoted;
  if (place_ != Place::line_start && place_ != Place::field_start)
    return c == ' ' ? Place::after_blank : Place::bare;
  if (place_ == Place::line_start && has_comments_ && (c == '#' || c == '%')) return Place::comment;
  // Blanks and a byte-order mark may come before a field.
  const bool is_mark = place_ == Place::line_start && (c == '\xEF' || c == '\xBB' || c == '\xBF');
  return c == ' ' || is_mark ? place_ : Place::bare;
}

void QuotedLines::join(std::span<char> text) {
  for (char& c : text) {
    const char before = std::exchange(last_, c);
    place_ = after(c);
    if (place_ != Place::quoted || !is_line_end(c)) continue;
    c = before == '\r' && c == '\n' ? ' ' : former_break;
    has_joined_ = true;
  }
}

}  // namespace skerry::detail
