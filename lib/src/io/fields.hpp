#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "skerry/detail/io/line_blocks.hpp"

namespace skerry::detail {

constexpr bool is_blank(char c) {
  return c == ' ' || c == '\t';
}

/// A spreadsheet's `#N/A` or its like.
bool is_error_value(std::string_view text);

/// Whether it starts with `%` or `#`, and is no error value.
bool starts_comment(std::string_view text);

/// Whether a blank or another mark follows the comment's mark, as it does in no `#hashtag`.
bool is_plain_comment(std::string_view line);

/// Without the spaces at its ends, and without the invisible marks that pasting leaves there.
std::string_view trim(std::string_view text);

/// Whether a line is blank or a comment.
bool is_remark(std::string_view line);

/// The separator of a line of numbers.
char separator_in(std::string_view line);

std::string lower_case(std::string_view text);

/// A text from a file, made fit for a one-line message: quoted, short and printable.
std::string shown(std::string_view text);

struct Field {
  std::string_view text;  ///< Trimmed. If it was quoted, the quotes within are still doubled.
  bool quoted = false;

  std::string unquoted() const;
};

/// The fields of one line at a time.
class Fields {
 public:
  /// A blank stands for any run of blanks and tabs.
  explicit Fields(char separator) : separator_(separator) {}

  /// Empty fields at the end are dropped. Throws BadLine if a quote is not closed.
  void split(std::string_view line);
  /// The same, but a line that cannot be split has no fields.
  Fields& try_split(std::string_view line);
  /// Drops a comment that follows the data.
  void drop_comment();

  std::size_t size() const { return fields_.size(); }
  bool empty() const { return fields_.empty(); }
  /// With the empty fields at the end.
  std::size_t width() const { return width_; }
  /// Past the last field, an empty one.
  Field field(std::size_t i) const { return i < size() ? fields_[i] : Field{}; }
  std::string_view operator[](std::size_t i) const { return field(i).text; }

 private:
  bool is_separator(char c) const { return separator_ == ' ' ? is_blank(c) : c == separator_; }
  std::optional<Surprise> split_unless_broken(std::string_view line);

  char separator_;
  std::vector<Field> fields_;
  std::size_t width_ = 0;
};

}  // namespace skerry::detail
