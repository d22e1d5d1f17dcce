#include "skerry/detail/io/stream.hpp"

#include <algorithm>
#include <utility>

#include "io/decoders.hpp"
#include "skerry/detail/io/file.hpp"

namespace skerry::detail {
namespace {

class FileStream : public Stream {
 public:
  FileStream(File file, std::uint64_t offset) : file_(std::move(file)), offset_(offset) {}

  std::uint64_t file_position() const override { return offset_; }

 private:
  std::size_t produce(char* data, std::size_t bytes) override {
    const std::size_t got = file_.read(offset_, data, bytes);
    offset_ += got;
    return got;
  }

  File file_;
  std::uint64_t offset_;
};

}  // namespace

std::size_t Stream::read(char* data, std::size_t bytes) {
  std::size_t done = peeked_.copy(data, bytes);
  peeked_.erase(0, done);
  while (done < bytes) {
    const std::size_t got = produce(data + done, bytes - done);
    if (got == 0) break;
    done += got;
  }
  return done;
}

std::string_view Stream::peek(std::size_t bytes) {
  std::string next(bytes, '\0');
  next.resize(read(next.data(), bytes));
  peeked_.insert(0, next);
  return std::string_view(peeked_).substr(0, next.size());
}

std::uint64_t Stream::skip(std::uint64_t bytes) {
  std::string scratch(std::min<std::uint64_t>(bytes, 1 << 16), '\0');
  std::uint64_t done = 0;
  while (done < bytes) {
    const std::size_t got = read(scratch.data(), std::min(scratch.size(), bytes - done));
    if (got == 0) break;
    done += got;
  }
  return done;
}

std::unique_ptr<Stream> open_bytes(const Source& source, std::uint64_t offset) {
  return std::make_unique<FileStream>(File::for_reading(source), offset);
}

Text open_text(const Source& source) {
  return as_utf8(unpacked(source), source.name);
}

}  // namespace skerry::detail
