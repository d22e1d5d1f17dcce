#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string_view>

namespace skerry::detail {

/// Makes one line of the lines that a quoted field spans, in place. It needs no separator, and the
/// text may come in pieces.
class QuotedLines {
 public:
  /// Quotes mean nothing in a comment.
  explicit QuotedLines(bool has_comments = true) : has_comments_(has_comments) {}

  void join(std::span<char> text);
  bool has_joined() const { return has_joined_; }

  /// The line ends that a joined line had within.
  static std::size_t breaks_in(std::string_view line) {
    return static_cast<std::size_t>(std::ranges::count(line, former_break));
  }

 private:
  static constexpr char former_break = '\v';
  enum class Place {
    line_start,
    field_start,
    bare,
    quoted,
    after_quote,
    after_blank,
    quoted_word,
    comment
  };

  Place after(char c) const;

  bool has_comments_;
  Place place_ = Place::line_start;
  char last_ = '\0';
  bool has_joined_ = false;
};

}  // namespace skerry::detail
