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
  TextHead(std::string path, std::size_t longest_line);
  TextHead(const TextHead&) = delete;
  TextHead& operator=(const TextHead&) = delete;

  const std::string& path() const { return path_; }
  std::size_t size() const { return lines_.size(); }
  /// Counted from 0. Past the last line, an empty one.
  std::string_view operator[](std::size_t i) const { return i < size() ? lines_[i] : ""; }

  /// The first line from `i` on that is neither blank nor a comment, or else size().
  std::size_t skip_remarks(std::size_t i) const;

  /// Makes line `i` the first of the body.
  void start_body(std::size_t i, Layout& layout) const;

  Error error(std::size_t i, std::string_view problem) const;
  void warn(std::size_t i, std::string_view guess, Layout& layout) const;
  /// Notes that the lines before `i`, if any is more than a remark, were taken for a title.
  void warn_of_title(std::size_t i, Layout& layout) const;

  /// Calls `read()`, and turns its BadLine into an Error about line `i`.
  template <class Read>
  void blame(std::size_t i, Read&& read) const;

 private:
  std::string path_;
  std::string text_;
  std::vector<std::string_view> lines_;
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
