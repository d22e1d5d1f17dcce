#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "skerry/detail/io/quoted_lines.hpp"
#include "skerry/detail/io/stream.hpp"

namespace skerry::detail {

/// What a table may turn out to have below the lines that were sampled.
enum class Surprise { none, names, quoted_lines };

/// What is wrong with a line. Only its catcher can tell the file and the line's number.
struct BadLine : std::runtime_error {
  explicit BadLine(const std::string& problem, Surprise cause = Surprise::none)
      : std::runtime_error(problem), surprise(cause) {}

  Surprise surprise;  ///< The line may be right for a reader that expects this.
};

/// The bytes [begin, end) of a file on disk.
struct ByteRange {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
};

/// Hands out the lines that belong to a range of a file, many at a time. However the file is cut
/// into ranges, each line belongs to exactly one. Lines end with LF, CRLF or CR.
///
/// In a plain file, a line belongs to the range that holds its first byte. A packed file has to be
/// decoded from its start, as has one with quoted line ends; a block then belongs to the range in
/// which the decoder stood before it.
class LineBlocks {
 public:
  /// This many bytes can be read past a block, so that a parser may load whole words.
  static constexpr std::size_t slack = 32;

  /// Leaves out the first `skipped` bytes of the text, which must be whole lines.
  LineBlocks(const Source& source, ByteRange range, std::uint64_t skipped, std::size_t longest_line,
             bool has_quoted_lines = false);

  /// Whole lines, each with its line end, kept in `storage`; empty once there are no more.
  /// Throws BadLine if the first of them is too long.
  std::string_view next(std::string& storage);

  /// The bytes of the range that have been handed out.
  std::uint64_t bytes_done() const;

 private:
  std::string_view read_lines(std::string& storage);
  std::string_view next_plain(std::string& storage);
  std::string_view next_decoded(std::string& storage);

  Text text_;
  std::optional<QuotedLines> quoted_lines_;
  ByteRange range_;
  std::uint64_t file_size_;
  std::size_t longest_line_;
  std::uint64_t position_ = 0;  // Of the next block, in the file.
  bool starts_mid_line_ = false;
  bool ended_ = false;
  std::string carried_;  // The start of a line, which was read with the last block.
};

constexpr bool is_line_end(char c) {
  return c == '\n' || c == '\r';
}

/// Steps over the line end at `at`.
constexpr const char* past_line_end(const char* at) {
  return at + (at[0] == '\r' && at[1] == '\n' ? 2 : 1);
}

/// The line at `at` in a block, without its end. Moves `at` to the next line.
inline std::string_view take_line(const char*& at) {
  const char* start = at;
  while (!is_line_end(*at)) ++at;
  const std::string_view line(start, at);
  at = past_line_end(at);
  return line;
}

}  // namespace skerry::detail
