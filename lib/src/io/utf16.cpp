#include <fmt/format.h>
#include <iconv.h>

#include <cerrno>

#include "io/decoders.hpp"
#include "skerry/detail/io/file.hpp"

namespace skerry::detail {
namespace {

class Utf16Stream : public Stream {
 public:
  Utf16Stream(std::unique_ptr<Stream> wide, std::string path)
      : wide_(std::move(wide)), path_(std::move(path)) {
    const char first = wide_->peek(1).front();
    converter_ = iconv_open("UTF-8", first == '\xFE' || first == '\0' ? "UTF-16BE" : "UTF-16LE");
    if (reinterpret_cast<std::intptr_t>(converter_) == -1) throw file_error("decode", path_, errno);
  }
  Utf16Stream(const Utf16Stream&) = delete;
  Utf16Stream& operator=(const Utf16Stream&) = delete;
  ~Utf16Stream() override { iconv_close(converter_); }

  std::uint64_t file_position() const override { return wide_->file_position(); }

 private:
  std::size_t produce(char* data, std::size_t bytes) override {
    while (given_ == narrow_.size()) {
      if (!convert_more()) return 0;
    }
    const std::size_t count = narrow_.copy(data, bytes, given_);
    given_ += count;
    return count;
  }

  bool convert_more() {
    constexpr std::size_t step = 1 << 15;
    const std::size_t kept = pending_.size();
    pending_.resize(kept + step);
    pending_.resize(kept + wide_->read(pending_.data() + kept, step));
    if (pending_.empty()) return false;
    if (pending_.size() == kept) throw content_error(path_, "is cut off within a UTF-16 character");

    narrow_.resize(2 * pending_.size());
    char* in = pending_.data();
    char* out = narrow_.data();
    std::size_t in_left = pending_.size();
    std::size_t out_left = narrow_.size();
    const bool stopped = iconv(converter_, &in, &in_left, &out, &out_left) == std::string::npos;
    converted_ += pending_.size() - in_left;
    if (stopped && errno == EILSEQ) {
      throw content_error(path_, fmt::format("byte {} starts no UTF-16 character", converted_));
    }
    pending_.erase(0, pending_.size() - in_left);
    narrow_.resize(narrow_.size() - out_left);
    given_ = 0;
    return true;
  }

  std::unique_ptr<Stream> wide_;
  std::string path_;
  iconv_t converter_;
  std::string pending_;  // Ends with a part of a character, at most.
  std::string narrow_;
  std::size_t given_ = 0;
  std::uint64_t converted_ = 0;
};

}  // namespace

bool is_utf16(Stream& stream) {
  const std::string_view start = stream.peek(4);
  if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF")) return true;
  // Without a byte-order mark, two ASCII characters give it away.
  const auto zero = [&](std::size_t i) { return start[i] == '\0'; };
  return start.size() == 4 && zero(0) == zero(2) && zero(1) == zero(3) && zero(0) != zero(1);
}

std::unique_ptr<Stream> from_utf16(std::unique_ptr<Stream> wide, const std::string& path) {
  return std::make_unique<Utf16Stream>(std::move(wide), path);
}

}  // namespace skerry::detail
