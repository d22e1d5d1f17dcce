#include "skerry/detail/io/file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>
#include <utility>

#include "skerry/detail/arithmetic.hpp"

namespace skerry::detail {

Error file_error(std::string_view action, std::string_view path, int code) {
  const bool exhausted = code == ENOSPC || code == EDQUOT || code == EFBIG || code == ENOMEM ||
                         code == EMFILE || code == ENFILE || code == EIO;
  return {exhausted ? Fault::resources : Fault::bad_input,
          fmt::format("cannot {} {}: {}", action, path, std::generic_category().message(code))};
}

Error content_error(std::string_view path, std::uint64_t line, std::string_view problem) {
  return {Fault::bad_input, fmt::format("{}, line {}: {}", path, line, problem)};
}

Error content_error(std::string_view path, std::string_view problem) {
  return {Fault::bad_input, fmt::format("{}: {}", path, problem)};
}

File File::for_reading(const Source& source) {
  // Opening a pipe that nobody writes to would otherwise wait for ever.
  const int descriptor = open(source.path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) throw file_error("read", source.name, errno);
  File file(descriptor, source.name);
  struct stat status {};
  if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode)) {
    throw content_error(source.name, "is not a regular file");
  }
  return file;
}

File File::for_writing(const std::string& path, const std::string& name) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_CLOEXEC);
  if (descriptor < 0) throw file_error("write", name, errno);
  return {descriptor, name};
}

File::File(File&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)), name_(std::move(other.name_)) {}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

std::uint64_t File::size() const {
  struct stat status {};
  if (fstat(descriptor_, &status) != 0) throw file_error("read", name_, errno);
  return to_size(status.st_size);
}

std::size_t File::read(std::uint64_t offset, void* data, std::size_t bytes) const {
  std::size_t done = 0;
  while (done < bytes) {
    const ssize_t got = pread(descriptor_, static_cast<char*>(data) + done, bytes - done,
                              static_cast<off_t>(offset + done));
    if (got == 0) break;
    if (got < 0 && errno != EINTR) throw file_error("read", name_, errno);
    if (got > 0) done += to_size(got);
  }
  return done;
}

void File::write(std::uint64_t offset, std::string_view bytes) const {
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t put = pwrite(descriptor_, bytes.data() + done, bytes.size() - done,
                               static_cast<off_t>(offset + done));
    if (put < 0 && errno != EINTR) throw file_error("write", name_, errno);
    if (put > 0) done += to_size(put);
  }
}

int File::set_lock(short type, std::uint64_t offset, std::size_t bytes) const {
  struct flock range {};
  range.l_type = type;
  range.l_whence = SEEK_SET;
  range.l_start = static_cast<off_t>(offset);
  range.l_len = static_cast<off_t>(bytes);
  while (fcntl(descriptor_, F_SETLKW, &range) != 0) {
    if (errno != EINTR) return errno;
  }
  return 0;
}

void File::write_locked(std::uint64_t offset, std::string_view bytes) const {
  if (bytes.empty()) return;  // A lock of no length reaches to the end.
  if (const int code = set_lock(F_WRLCK, offset, bytes.size()))
    throw file_error("lock", name_, code);
  write(offset, bytes);
  if (const int code = set_lock(F_UNLCK, offset, bytes.size()))
    throw file_error("write", name_, code);
}

bool File::grants_locks(std::uint64_t offset) const {
  return set_lock(F_WRLCK, offset, 1) == 0 && set_lock(F_UNLCK, offset, 1) == 0;
}

bool File::is_on_parallel_file_system() const {
  constexpr std::array<std::uint32_t, 6> magic_numbers{
      0x0bd00bd0,  // Lustre
      0x47504653,  // GPFS
      0x19830326,  // BeeGFS
      0x00c36400,  // CephFS
      0xaad7aaea,  // PanFS
      0x18031977,  // WekaFS
  };
  struct statfs system {};
  return fstatfs(descriptor_, &system) == 0 &&
         std::ranges::count(magic_numbers, static_cast<std::uint32_t>(system.f_type)) > 0;
}

void File::flush() const {
  if (fdatasync(descriptor_) != 0 && errno != EINVAL) throw file_error("write", name_, errno);
}

}  // namespace skerry::detail
