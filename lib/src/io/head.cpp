#include "io/head.hpp"

#include <algorithm>

#include "io/formats.hpp"
#include "io/numbers.hpp"
#include "skerry/detail/arithmetic.hpp"
#include "skerry/detail/io/file.hpp"

namespace skerry::detail {

TextHead::TextHead(const Source& source, std::size_t longest_line) : name_(source.name) {
  constexpr std::size_t sample_lines = 1000;
  constexpr std::size_t most_bytes = 16 << 20;
  LineBlocks blocks(source, {0, File::for_reading(source).size()}, 0, longest_line);
  std::string storage;
  std::size_t lines = 0;
  for (std::size_t sampled = 0; sampled < sample_lines && text_.size() < most_bytes;) {
    std::string_view block;
    blame(lines, [&] { block = blocks.next(storage); });
    is_whole_ = block.empty();
    if (is_whole_) break;
    if (lines == 0) refuse_foreign_bytes(block, name_);
    const char* at = block.data();
    for (; at != block.data() + block.size() && sampled < sample_lines; ++lines) {
      const std::string_view line = take_line(at);
      if (line.find('\0') != line.npos) throw error(lines, "found a NUL byte, expected text");
      if (!is_remark(line) && !line.starts_with("c ") && !line.starts_with("n ")) ++sampled;
    }
    text_.append(block.data(), at);
  }
  find_lines();
}

void TextHead::find_lines() {
  lines_.clear();
  const char* end = text_.data() + (text_.find_last_of("\r\n") + 1);
  for (const char* at = text_.data(); at != end;) lines_.push_back(take_line(at));
}

bool TextHead::join_quoted_lines() {
  QuotedLines quoted_lines;
  quoted_lines.join(text_);
  is_joined_ = quoted_lines.has_joined();
  if (is_joined_) find_lines();
  return is_joined_;
}

std::uint64_t TextHead::number_of(std::size_t i) const {
  std::uint64_t number = i + 1;
  for (std::size_t above = 0; is_joined_ && above < i; ++above) {
    number += QuotedLines::breaks_in((*this)[above]);
  }
  return number;
}

bool is_title(std::string_view line) {
  Fields words(separator_in(line));
  return !words.try_split(line).empty() && words[0].find_first_of("+-0123456789") != 0 &&
         !whole_number(words[1]);
}

std::size_t TextHead::skip_remarks(std::size_t i) const {
  while (i < size() && is_remark(lines_[i])) ++i;
  return std::min(i, size());
}

void TextHead::start_body(std::size_t i, Layout& layout) const {
  layout.head_lines = number_of(std::min(i, size())) - 1;
  layout.head_bytes =
      i < size() ? to_size(lines_[i].data() - text_.data()) : text_.find_last_of("\r\n") + 1;
}

Error TextHead::error(std::size_t i, std::string_view problem) const {
  return content_error(name_, number_of(i), problem);
}

}  // namespace skerry::detail
