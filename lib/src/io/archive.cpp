#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <clocale>
#include <exception>
#include <filesystem>
#include <limits>
#include <optional>
#include <vector>

#include "io/decoders.hpp"
#include "io/fields.hpp"
#include "skerry/detail/arithmetic.hpp"
#include "skerry/file_names.hpp"

namespace skerry::detail {
namespace {

using Support = std::initializer_list<int (*)(archive*)>;

// One pass of libarchive over a stream, which gives the bytes of the member that it has come to.
class Unpacker : public Stream {
 public:
  Unpacker(std::unique_ptr<Stream> packed, std::string name, Support support)
      : packed_(std::move(packed)), name_(std::move(name)) {
    if (!reader_) throw std::bad_alloc();
    for (const auto enable : support) enable(reader_.get());
    archive_read_support_format_raw(reader_.get());
    archive_read_support_format_empty(reader_.get());
    checked(archive_read_open(reader_.get(), this, nullptr, fetch, nullptr));
  }

  /// Moves on to the next regular file, and returns its name.
  std::optional<std::string> next_member() {
    for (archive_entry* entry = nullptr;;) {
      // It drops, with a warning, a name that the thread's locale cannot spell.
      static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
      const locale_t usual = uselocale(utf8);
      const int status = archive_read_next_header(reader_.get(), &entry);
      uselocale(usual);
      if (checked(status == ARCHIVE_WARN ? ARCHIVE_OK : status) == ARCHIVE_EOF) break;
      const char* name = archive_entry_pathname(entry);
      if (archive_entry_filetype(entry) == AE_IFREG) return name == nullptr ? "unnamed" : name;
    }
    ended_ = true;
    return std::nullopt;
  }

  bool is_compressed() const { return archive_filter_count(reader_.get()) > 1; }
  bool has_members() const {
    const int format = archive_format(reader_.get());
    return format != ARCHIVE_FORMAT_RAW && format != ARCHIVE_FORMAT_EMPTY;
  }
  std::uint64_t file_position() const override { return packed_->file_position(); }

 private:
  std::size_t produce(char* data, std::size_t bytes) override {
    const std::size_t got =
        ended_ ? 0 : to_size(checked(archive_read_data(reader_.get(), data, bytes)));
    ended_ = got == 0;
    // The checksum that covers a member lies at the end of the whole archive.
    if (ended_) packed_->skip(std::numeric_limits<std::uint64_t>::max());
    return got;
  }

  static la_ssize_t fetch(archive* /*reader*/, void* self, const void** block) {
    auto& unpacker = *static_cast<Unpacker*>(self);
    *block = unpacker.block_.data();
    try {
      return static_cast<la_ssize_t>(
          unpacker.packed_->read(unpacker.block_.data(), unpacker.block_.size()));
    } catch (...) {
      unpacker.failure_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  }

  la_ssize_t checked(la_ssize_t status) const {
    if (failure_) std::rethrow_exception(failure_);
    if (status >= 0) return status;
    const char* reason = archive_error_string(reader_.get());
    throw content_error(name_, fmt::format("is cut off or cannot be unpacked: {}",
                                           reason == nullptr ? "no more data" : trim(reason)));
  }

  std::unique_ptr<Stream> packed_;
  std::string name_;
  std::vector<char> block_ = std::vector<char>(1 << 16);
  std::exception_ptr failure_;
  bool ended_ = false;
  std::unique_ptr<archive, int (*)(archive*)> reader_{archive_read_new(), archive_read_free};
};

// In two passes, so that the decompression can be run to its checksum when a member has ended.
std::unique_ptr<Unpacker> open_archive(const Source& source, bool& decoded) {
  Text text = gunzipped(source);
  auto expanded = std::make_unique<Unpacker>(
      std::move(text.stream), source.name,
      Support{archive_read_support_filter_gzip, archive_read_support_filter_xz,
              archive_read_support_filter_zstd, archive_read_support_filter_bzip2});
  expanded->next_member();
  decoded = text.decoded || expanded->is_compressed();
  return std::make_unique<Unpacker>(
      std::move(expanded), source.name,
      Support{archive_read_support_format_tar, archive_read_support_format_zip_streamable});
}

}  // namespace

std::string main_member(const Source& source) {
  bool decoded = false;
  const std::unique_ptr<Unpacker> archive = open_archive(source, decoded);
  std::vector<std::string> candidates;
  while (const auto member = archive->next_member()) {
    if (!archive->has_members()) break;
    const std::filesystem::path name = lower_case(*member);
    // Workbooks are zip archives.
    if (name == "[content_types].xml" || name == "mimetype" || name.string().starts_with("xl/")) {
      throw content_error(source.name, "is a workbook of Excel or its like; save the sheet as CSV");
    }
    // SuiteSparse's NAME/NAME.mtx and KONECT's NAME/out.NAME lie among files about them.
    const std::string folder = name.parent_path().filename();
    const std::string file = name.filename();
    if (file == folder + ".mtx" || (!folder.empty() && file.starts_with("out." + folder)))
      return *member;
    if (!is_beside_the_data(*member)) candidates.push_back(*member);
  }
  if (!archive->has_members()) return "";
  if (candidates.size() == 1) return candidates.front();
  throw content_error(source.name,
                      fmt::format("the archive holds {} files, where one, or a NAME/NAME.mtx, was "
                                  "expected; unpack it and name the input",
                                  candidates.size()));
}

Text unpacked(const Source& source) {
  bool decoded = false;
  std::unique_ptr<Unpacker> archive = open_archive(source, decoded);
  std::optional<std::string> member = archive->next_member();
  while (member && archive->has_members() && *member != source.member) {
    member = archive->next_member();
  }
  decoded |= archive->has_members();
  return {std::move(archive), decoded};
}

}  // namespace skerry::detail
