#include "skerry/detail/io/stream.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "io/decoders.hpp"
#include "skerry/detail/io/file.hpp"

namespace skerry::detail {
namespace {

using namespace std::string_view_literals;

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

void refuse_foreign(Stream& stream, const std::string& path) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 7> signatures{{
      {"PK\3\4", "a zip archive or a workbook; unpack it, or save the sheet as CSV"},
      {"\xD0\xCF\x11\xE0", "an Excel workbook; save the sheet as CSV"},
      {"BZh91AY", "packed with bzip2; unpack it, or pack it with gzip"},
      {"\xFD\x37zXZ", "packed with xz; unpack it, or pack it with gzip"},
      {"\x28\xB5\x2F\xFD", "packed with zstd; unpack it, or pack it with gzip"},
      {"\xFF\xFE\0\0"sv, "UTF-32; save it as UTF-8"},
      {"\x89SKB", "a binary file, which is read alone and unpacked, as --format binary"},
  }};
  for (const auto& [signature, advice] : signatures) {
    if (stream.peek(signature.size()) == signature) {
      throw content_error(path, fmt::format("is {}", advice));
    }
  }
}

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

std::unique_ptr<Stream> open_bytes(const std::string& path, std::uint64_t offset) {
  return std::make_unique<FileStream>(File::for_reading(path), offset);
}

Text open_text(const std::string& path) {
  Text text{nullptr, path, false};
  const auto unpack = [&] {
    text.stream = open_bytes(path);
    // Browsers pack a download a second time now and then.
    for (int layer = 0; layer < 2 && is_gzip(*text.stream); ++layer) {
      text.stream = gunzip(std::move(text.stream), path);
      text.decoded = true;
    }
  };
  unpack();
  if (is_tar(*text.stream)) {
    text.name = main_tar_member(*text.stream, path);
    unpack();
    text.stream = untar(std::move(text.stream), text.name, path);
    text.decoded = true;
  }
  refuse_foreign(*text.stream, path);
  if (is_utf16(*text.stream)) {
    text.stream = from_utf16(std::move(text.stream), path);
    text.decoded = true;
  }
  return text;
}

}  // namespace skerry::detail
