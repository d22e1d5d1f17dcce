#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "skerry/detail/io/file.hpp"

namespace skerry::detail {

/// Bytes from a file, or from another stream that they are decoded from.
class Stream {
 public:
  virtual ~Stream() = default;

  /// Returns the bytes read, which are fewer than asked only at the end.
  std::size_t read(char* data, std::size_t bytes);
  /// The next bytes, which stay unread.
  std::string_view peek(std::size_t bytes);
  /// Returns the bytes skipped.
  std::uint64_t skip(std::uint64_t bytes);

  /// How far the decoding has come in the file on disk.
  virtual std::uint64_t file_position() const = 0;

 private:
  /// Gives at least one byte, unless the stream has ended.
  virtual std::size_t produce(char* data, std::size_t bytes) = 0;

  std::string peeked_;
};

/// What a file holds: unpacked, and as UTF-8 if it was saved in another form of Unicode.
struct Text {
  std::unique_ptr<Stream> stream;
  bool decoded = true;  ///< If not, any byte of the text can be reached at once.
};

Text open_text(const Source& source);

/// The member of a tar or zip archive that holds the matrix or graph. Other files have none.
std::string main_member(const Source& source);

/// A file's own bytes from `offset` on.
std::unique_ptr<Stream> open_bytes(const Source& source, std::uint64_t offset = 0);

/// One gzip member. Members that follow each other are read as one file.
std::string gzip(std::string_view bytes);

}  // namespace skerry::detail
