#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <new>
#include <vector>

#include "io/decoders.hpp"
#include "skerry/detail/io/file.hpp"

namespace skerry::detail {
namespace {

constexpr int gzip_window = MAX_WBITS + 16;    // How zlib is asked for a gzip header and checksum.
constexpr std::size_t longest_step = 1 << 30;  // zlib counts in 32 bits.

class Gunzip : public Stream {
 public:
  Gunzip(std::unique_ptr<Stream> packed, std::string path)
      : packed_(std::move(packed)), path_(std::move(path)) {
    if (inflateInit2(&state_, gzip_window) != Z_OK) throw std::bad_alloc();
  }
  Gunzip(const Gunzip&) = delete;
  Gunzip& operator=(const Gunzip&) = delete;
  ~Gunzip() override { inflateEnd(&state_); }

  std::uint64_t file_position() const override {
    const std::uint64_t fetched = packed_->file_position();
    return fetched - std::min<std::uint64_t>(fetched, state_.avail_in);
  }

 private:
  std::size_t produce(char* data, std::size_t bytes) override {
    const auto room = static_cast<uInt>(std::min(bytes, longest_step));
    state_.next_out = reinterpret_cast<Bytef*>(data);
    state_.avail_out = room;
    while (state_.avail_out == room) {
      if (between_members_ && !start_member()) break;
      refill();
      const int status = inflate(&state_, Z_NO_FLUSH);
      between_members_ = status == Z_STREAM_END;
      if (status != Z_OK && !between_members_) refuse(status);
    }
    return room - state_.avail_out;
  }

  bool refill() {
    if (state_.avail_in > 0) return true;
    state_.next_in = reinterpret_cast<const Bytef*>(input_.data());
    state_.avail_in = static_cast<uInt>(packed_->read(input_.data(), input_.size()));
    return state_.avail_in > 0;
  }

  // Tape tools pad the last member with zeros.
  bool start_member() {
    for (; refill(); ++state_.next_in, --state_.avail_in) {
      if (*state_.next_in != 0) return inflateReset(&state_) == Z_OK;
    }
    return false;
  }

  [[noreturn]] void refuse(int status) const {
    if (status == Z_MEM_ERROR) throw std::bad_alloc();
    if (status == Z_BUF_ERROR) {
      throw content_error(path_, fmt::format("is cut off: the gzip data stops after {} bytes, "
                                             "where more was expected",
                                             file_position()));
    }
    const std::string_view reason = state_.msg == nullptr ? "unreadable data" : state_.msg;
    throw content_error(
        path_, fmt::format("the gzip data is damaged at or before byte {}: {}", file_position(),
                           reason == "incorrect data check" ? "its checksum is wrong" : reason));
  }

  std::unique_ptr<Stream> packed_;
  std::string path_;
  std::vector<char> input_ = std::vector<char>(1 << 16);
  z_stream state_{};
  bool between_members_ = false;
};

}  // namespace

bool is_gzip(Stream& stream) {
  return stream.peek(2) == "\x1F\x8B";
}

std::unique_ptr<Stream> gunzip(std::unique_ptr<Stream> packed, const std::string& path) {
  return std::make_unique<Gunzip>(std::move(packed), path);
}

std::string gzip(std::string_view bytes) {
  constexpr int default_memory_level = 8;
  std::string packed;
  do {
    const std::string_view step = bytes.substr(0, longest_step);
    bytes.remove_prefix(step.size());
    const std::size_t start = packed.size();
    constexpr std::size_t header_bytes = 32;
    packed.resize(start + compressBound(step.size()) + header_bytes);

    z_stream state{};
    if (deflateInit2(&state, Z_BEST_SPEED, Z_DEFLATED, gzip_window, default_memory_level,
                     Z_DEFAULT_STRATEGY) != Z_OK) {
      throw std::bad_alloc();
    }
    state.next_in = reinterpret_cast<const Bytef*>(step.data());
    state.avail_in = static_cast<uInt>(step.size());
    state.next_out = reinterpret_cast<Bytef*>(packed.data() + start);
    state.avail_out = static_cast<uInt>(packed.size() - start);
    const int status = deflate(&state, Z_FINISH);
    packed.resize(start + state.total_out);
    deflateEnd(&state);
    if (status != Z_STREAM_END) throw Error(Fault::resources, "zlib could not pack the output");
  } while (!bytes.empty());
  return packed;
}

}  // namespace skerry::detail
