#include "io/head.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/fields.hpp"
#include "io/numbers.hpp"
#include "skerry/detail/arithmetic.hpp"
#include "skerry/detail/io/file.hpp"

namespace skerry::detail {

TextHead::TextHead(std::string path, std::size_t longest_line) : path_(std::move(path)) {
  constexpr std::size_t sample_lines = 1000;
  constexpr std::size_t most_bytes = 16 << 20;
  LineBlocks blocks(path_, {0, File::for_reading(path_).size()}, 0, longest_line);
  std::string storage;
  std::size_t lines = 0;
  for (std::size_t sampled = 0; sampled < sample_lines && text_.size() < most_bytes;) {
    std::string_view block;
    blame(lines, [&] { block = blocks.next(storage); });
    if (block.empty()) break;
    const char* at = block.data();
    for (; at != block.data() + block.size() && sampled < sample_lines; ++lines) {
      const std::string_view line = take_line(at);
      if (line.find('\0') != line.npos) throw error(lines, "found a NUL byte, expected text");
      if (!is_remark(line) && !line.starts_with("c ")) ++sampled;
    }
    text_.append(block.data(), at);
  }
  lines_.reserve(lines);
  for (const char* at = text_.data(); lines_.size() < lines;) lines_.push_back(take_line(at));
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
  layout.head_lines = std::min(i, size());
  layout.head_bytes = i < size() ? to_size(lines_[i].data() - text_.data()) : text_.size();
}

Error TextHead::error(std::size_t i, std::string_view problem) const {
  return content_error(path_, i + 1, problem);
}

void TextHead::warn(std::size_t i, std::string_view guess, Layout& layout) const {
  layout.warnings.emplace_back(error(i, guess).what());
}

void TextHead::warn_of_title(std::size_t i, Layout& layout) const {
  const std::size_t title = skip_remarks(0);
  if (title >= i) return;
  warn(title,
       fmt::format("skipped {} as a title; reading starts at line {}", shown(trim(lines_[title])),
                   i + 1),
       layout);
}

}  // namespace skerry::detail
