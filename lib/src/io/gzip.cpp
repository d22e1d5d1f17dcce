// libarchive does not check gzip's checksum, so zlib takes off that layer before it.

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <new>

#include "io/decoders.hpp"
#include "skerry/detail/arithmetic.hpp"

namespace skerry::detail {
namespace {

constexpr std::size_t longest_step = 1 << 30;  // zlib counts in 32 bits.

class Gunzip : public Stream {
 public:
  explicit Gunzip(const Source& source)
      : file_(File::for_reading(source)), reader_(gzopen(source.path.c_str(), "rbe"), gzclose) {
    if (!reader_) throw file_error("read", source.name, errno);
  }

  bool is_gzip() const { return gzdirect(reader_.get()) == 0; }
  std::uint64_t file_position() const override { return to_size(gzoffset(reader_.get())); }

 private:
  std::size_t produce(char* data, std::size_t bytes) override {
    const std::size_t got = gzfread(data, 1, bytes, reader_.get());
    int status = Z_OK;
    gzerror(reader_.get(), &status);
    if (status == Z_MEM_ERROR) throw std::bad_alloc();
    if (status == Z_ERRNO) throw file_error("read", file_.name(), errno);
    if (status == Z_BUF_ERROR) throw content_error(file_.name(), "is cut off within its gzip data");
    if (status != Z_OK || (got == 0 && is_gzip() && !ends_with_a_member())) {
      throw content_error(file_.name(), fmt::format("the gzip data is damaged at or before byte {}",
                                                    file_position()));
    }
    return got;
  }

  // zlib passes over whatever else follows. A member ends with its length, and padding with zeros.
  bool ends_with_a_member() const {
    std::uint32_t length = 0;
    file_.read(file_.size() - sizeof length, &length, sizeof length);
    return length == 0 || (length <= gztell(reader_.get()) && file_position() == file_.size());
  }

  File file_;
  std::unique_ptr<gzFile_s, int (*)(gzFile)> reader_;
};

}  // namespace

Text gunzipped(const Source& source) {
  auto stream = std::make_unique<Gunzip>(source);
  const bool decoded = stream->is_gzip();
  return {std::move(stream), decoded};
}

std::string gzip(std::string_view bytes) {
  constexpr int gzip_window = MAX_WBITS + 16;  // How zlib is asked for a header and a checksum.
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
