#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "skerry/detail/io/layout.hpp"
#include "skerry/detail/io/line_blocks.hpp"
#include "skerry/error.hpp"

namespace skerry::detail {

/// The first lines of a text: all its opening comments, and a sample of what follows.
class TextHead {
 public:
  TextHead(const Source& source, std::size_t longest_line);
  TextHead(const TextHead&) = delete;
  TextHead& operator=(const TextHead&) = delete;

  const std::string& name() const { return name_; }
  /// Whether the text has no more lines than these.
  bool is_whole() const { return is_whole_; }
  std::size_t size() const { return lines_.size(); }
  /// Counted from 0. Past the last line, an empty one.
  std::string_view operator[](std::size_t i) const { return i < size() ? lines_[i] : ""; }

  /// The first line from `i` on that is neither blank nor a comment, or else size().
  std::size_t skip_remarks(std::size_t i) const;

  /// Makes one line of those that a quoted field spans, and says whether there were any.
  bool join_quoted_lines();
  /// The number of line `i` in the file, from 1.
  std::uint64_t number_of(std::size_t i) const;

  /// Makes line `i` the first of the body.
  void start_body(std::size_t i, Layout& layout) const;

  Error error(std::size_t i, std::string_view problem) const;

  /// Calls `read()`, and turns its BadLine into an Error about line `i`.
  template <class Read>
  void blame(std::size_t i, Read&& read) const;

 private:
  void find_lines();

  std::string name_;
  std::string text_;
  std::vector<std::string_view> lines_;
  bool is_whole_ = false;
  bool is_joined_ = false;
};

/// How far below the top a header or a banner may stand, in lines that are not remarks.
inline constexpr std::size_t longest_title = 10;

/// Whether a line above nothing but numbers opens with words.
bool is_title(std::string_view line);

template <class Read>
void TextHead::blame(std::size_t i, Read&& read) const {
  try {
    read();
  } catch (const BadLine& bad) {
    throw error(i, bad.what());
  }
}

}  // namespace skerry::detail
