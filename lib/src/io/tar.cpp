#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <limits>
#include <numeric>
#include <optional>
#include <vector>

#include "io/decoders.hpp"
#include "io/fields.hpp"
#include "skerry/detail/arithmetic.hpp"
#include "skerry/detail/io/file.hpp"

namespace skerry::detail {
namespace {

constexpr std::size_t block = 512;

struct Member {
  std::string name;
  std::uint64_t size = 0;
};

Error cut_off(const std::string& path) {
  return content_error(path, "is cut off: the tar archive stops where more was expected");
}

std::string_view until_nul(std::string_view field) {
  return field.substr(0, field.find('\0'));
}

std::uint64_t number_in(std::string_view digits, int base) {
  digits = trim(digits);
  std::uint64_t value = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), value, base);
  return value;
}

std::uint64_t byte_at(std::string_view text, std::size_t i) {
  return static_cast<unsigned char>(text[i]);
}

// Octal, or past 8 GiB a big-endian number behind a marker bit.
std::uint64_t size_in(std::string_view header) {
  if (byte_at(header, 124) < 0x80) return number_in(header.substr(124, 12), 8);
  std::uint64_t size = 0;
  for (std::size_t i = 129; i < 136; ++i) size = size << 8 | byte_at(header, i);
  return size;
}

// The header's checksum counts its own field as blanks.
bool is_intact(std::string_view header) {
  std::uint64_t sum = 0;
  for (std::size_t i = 0; i < block; ++i) sum += i >= 148 && i < 156 ? ' ' : byte_at(header, i);
  return sum == number_in(header.substr(148, 8), 8);
}

std::string_view pax_value(std::string_view records, std::string_view key) {
  const std::size_t at = records.find(key);
  if (at == records.npos) return {};
  records.remove_prefix(at + key.size());
  return records.substr(0, records.find('\n'));
}

void skip_data(Stream& archive, std::uint64_t size, const std::string& path) {
  if (archive.skip(round_up(size, block)) < size) throw cut_off(path);
}

// Reads up to the data of the next regular file.
std::optional<Member> next_member(Stream& archive, const std::string& path) {
  Member announced;  // What does not fit a header comes in a pseudo-member before it.
  for (std::string header(block, '\0');;) {
    if (archive.read(header.data(), block) < block) throw cut_off(path);
    if (header[0] == '\0') return std::nullopt;
    if (!is_intact(header)) throw content_error(path, "a tar header has a wrong checksum");
    const char type = header[156];
    const std::uint64_t size = size_in(header);
    if (type == '0' || type == '\0') {
      std::string name(until_nul(header.substr(0, 100)));
      const bool has_prefix = header[262] == '\0' && header[345] != '\0';
      if (has_prefix) name = fmt::format("{}/{}", until_nul(header.substr(345, 155)), name);
      return Member{announced.name.empty() ? name : announced.name,
                    announced.size == 0 ? size : announced.size};
    }
    announced = {};
    if (type == 'L' || type == 'x') {
      const std::string_view data = archive.peek(std::min<std::uint64_t>(size, 1 << 16));
      announced.name = type == 'L' ? until_nul(data) : pax_value(data, " path=");
      announced.size = type == 'L' ? 0 : number_in(pax_value(data, " size="), 10);
    }
    skip_data(archive, size, path);
  }
}

class MemberStream : public Stream {
 public:
  MemberStream(std::unique_ptr<Stream> archive, std::uint64_t size, std::string path)
      : archive_(std::move(archive)), left_(size), path_(std::move(path)) {}

  std::uint64_t file_position() const override { return archive_->file_position(); }

 private:
  std::size_t produce(char* data, std::size_t bytes) override {
    if (left_ == 0) {
      // The gzip checksum that covers this member lies at the end of the archive.
      archive_->skip(std::numeric_limits<std::uint64_t>::max());
      return 0;
    }
    const std::size_t got = archive_->read(data, std::min(bytes, left_));
    if (got == 0) throw cut_off(path_);
    left_ -= got;
    return got;
  }

  std::unique_ptr<Stream> archive_;
  std::uint64_t left_;
  std::string path_;
};

}  // namespace

bool is_tar(Stream& stream) {
  const std::string_view header = stream.peek(block);
  return header.size() == block && header.substr(257, 5) == "ustar" &&
         header.find('\0') != header.npos;
}

std::string main_tar_member(Stream& archive, const std::string& path) {
  std::vector<std::string> candidates;
  while (const auto member = next_member(archive, path)) {
    const std::filesystem::path name = member->name;
    const std::string file = lower_case(name.filename().string());
    // SuiteSparse's NAME/NAME.mtx and KONECT's NAME/out.NAME lie among files about them.
    const std::string folder = lower_case(name.parent_path().filename().string());
    if (file == folder + ".mtx" || file == "out." + folder) return member->name;
    if (!file.starts_with('.') && !file.starts_with("readme")) candidates.push_back(member->name);
    skip_data(archive, member->size, path);
  }
  if (candidates.size() == 1) return candidates.front();
  throw content_error(path, fmt::format("the archive holds {} files, where one, or a "
                                        "NAME/NAME.mtx, was expected; unpack it and name the input",
                                        candidates.size()));
}

std::unique_ptr<Stream> untar(std::unique_ptr<Stream> archive, const std::string& member,
                              const std::string& path) {
  while (const auto next = next_member(*archive, path)) {
    if (next->name == member) {
      return std::make_unique<MemberStream>(std::move(archive), next->size, path);
    }
    skip_data(*archive, next->size, path);
  }
  throw content_error(path, "changed while it was being read");
}

}  // namespace skerry::detail
