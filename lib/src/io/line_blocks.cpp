#include "skerry/detail/io/line_blocks.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "skerry/detail/arithmetic.hpp"
#include "skerry/detail/io/file.hpp"
#include "skerry/text.hpp"

namespace skerry::detail {
namespace {

// A block and what is parsed from it fit in a core's own cache.
constexpr std::size_t block_bytes = 1 << 17;

// Where the first line starts that starts after byte `offset` of a block.
std::size_t line_start_after(std::string_view block, std::size_t offset) {
  const char* at = block.data() + offset;
  take_line(at);
  return to_size(at - block.data());
}

}  // namespace

LineBlocks::LineBlocks(const Source& source, ByteRange range, std::uint64_t skipped,
                       std::size_t longest_line, bool has_quoted_lines)
    : text_(open_text(source)),
      range_(range),
      file_size_(File::for_reading(source).size()),
      longest_line_(longest_line) {
  if (has_quoted_lines) {
    quoted_lines_.emplace();
    text_.decoded = true;
  }
  if (text_.decoded) {
    text_.stream->skip(skipped);
    return;
  }
  // The byte before the range tells whether a line starts with it.
  starts_mid_line_ = range.begin > skipped;
  position_ = starts_mid_line_ ? range.begin - 1 : skipped;
  text_.stream = open_bytes(source, position_);
}

std::string_view LineBlocks::next(std::string& storage) {
  return text_.decoded ? next_decoded(storage) : next_plain(storage);
}

std::uint64_t LineBlocks::bytes_done() const {
  return std::clamp(position_, range_.begin, range_.end) - range_.begin;
}

std::string_view LineBlocks::next_plain(std::string& storage) {
  while (position_ < range_.end && !ended_) {
    std::string_view block = read_lines(storage);
    const std::uint64_t left = range_.end - position_;
    position_ += block.size();
    if (block.size() > left) block = block.substr(0, line_start_after(block, left - 1));
    if (starts_mid_line_ && !block.empty()) block.remove_prefix(line_start_after(block, 0));
    starts_mid_line_ = false;
    if (!block.empty()) return block;
  }
  return {};
}

std::string_view LineBlocks::next_decoded(std::string& storage) {
  while (position_ < range_.end && !ended_) {
    const bool mine = position_ >= range_.begin;
    const std::string_view block = read_lines(storage);
    position_ = std::min(text_.stream->file_position(), file_size_ - 1);
    if (mine) return block;
  }
  return {};
}

std::string_view LineBlocks::read_lines(std::string& storage) {
  const auto make_room = [&](std::size_t bytes) {
    if (storage.size() < bytes + slack + 1) storage.resize(bytes + slack + 1);
  };
  make_room(carried_.size());
  std::size_t filled = carried_.copy(storage.data(), carried_.size());
  std::size_t whole = 0;
  while (whole == 0 && !ended_) {
    if (filled > longest_line_) {
      throw BadLine(fmt::format("found no line end in {}, which is the longest line allowed{}",
                                format_bytes(static_cast<double>(longest_line_)),
                                quoted_lines_ ? "; is a quote not closed?" : ""));
    }
    const std::size_t searched = filled - std::min<std::size_t>(filled, 1);
    make_room(filled + block_bytes);
    const std::size_t got = text_.stream->read(storage.data() + filled, block_bytes);
    if (quoted_lines_) quoted_lines_->join({storage.data() + filled, got});
    filled += got;
    ended_ = got < block_bytes;
    if (ended_) {
      if (filled > 0 && !is_line_end(storage[filled - 1])) storage[filled++] = '\n';
      whole = filled;
    } else {
      // A CR at the very end may be the first half of a CRLF.
      whole = storage[filled - 1] == '\r' ? filled - 1 : filled;
      while (whole > searched && !is_line_end(storage[whole - 1])) --whole;
      if (whole == searched) whole = 0;
    }
  }
  carried_.assign(storage, whole, filled - whole);
  storage[whole] = '\0';
  return {storage.data(), whole};
}

}  // namespace skerry::detail
