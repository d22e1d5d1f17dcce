#include "files/output_file.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <optional>
#include <random>

#include "skerry/detail/arithmetic.hpp"
#include "skerry/text.hpp"

namespace skerry::detail {
namespace {

namespace fs = std::filesystem;

std::string draft_of(const Communicator& world, const fs::path& place) {
  return place.parent_path() / fmt::format(".{:.100}.{:08x}.tmp", place.filename().string(),
                                           world.broadcast(std::random_device()(), 0));
}

// The permissions of the file that is to be replaced, if there is one.
std::optional<mode_t> check_replaceable(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) {
    if (errno == ENOENT) return std::nullopt;
    throw file_error("write", path, errno);
  }
  if (S_ISDIR(status.st_mode)) throw file_error("write", path, EISDIR);
  if (!S_ISREG(status.st_mode)) {
    throw Error(Fault::bad_input,
                fmt::format("cannot write {}: it is neither a file nor a pipe", path));
  }
  if (access(path.c_str(), W_OK) != 0) throw file_error("write", path, errno);
  return status.st_mode & ACCESSPERMS;
}

}  // namespace

void require_disk(const Context& context, const Output& output, double bytes,
                  std::string_view what) {
  if (output.is_stream) return;
  context.world().together([&] {
    std::error_code unknown;
    const auto space = fs::space(fs::absolute(output.place).parent_path(), unknown);
    const auto free = static_cast<double>(space.available);
    if (unknown || bytes <= free) return;
    throw Error(Fault::resources,
                fmt::format("not enough disk: {} need {} or more in {}, where {} is free", what,
                            format_bytes(bytes), output.name, format_bytes(free)));
  });
}

OutputFile::OutputFile(Context context, Output output)
    : context_(std::move(context)),
      output_(std::move(output)),
      draft_(draft_of(context_.world(), output_.place)),
      file_(create()),
      guard_(guard_needed()) {}

OutputFile::Guard OutputFile::guard_needed() const {
  const Communicator& world = context_.world();
  if (context_.node().size() == world.size() || !world.any(!file_.is_on_parallel_file_system()))
    return Guard::none;
  return world.any(!file_.grants_locks(to_size(world.rank()))) ? Guard::serial : Guard::locks;
}

void OutputFile::writing(FunctionRef<void()> work) const {
  const Communicator& world = context_.world();
  if (guard_ != Guard::serial) return world.together(work);
  for (int rank = 0; rank < world.size(); ++rank) {
    world.together([&] {
      if (rank != world.rank()) return;
      // Opening a file makes a node drop the pages that others have changed.
      const File reopened = File::for_writing(draft_.path(), file_.name());
      work();
      file_.flush();
    });
  }
}

void OutputFile::write(std::uint64_t offset, std::string_view bytes) const {
  guard_ == Guard::locks ? file_.write_locked(offset, bytes) : file_.write(offset, bytes);
}

File OutputFile::create() const {
  const Communicator& world = context_.world();
  const std::string& path = output_.name;
  world.together([&] {
    if (world.rank() != 0) return;
    const std::optional<mode_t> permissions = check_replaceable(path);
    const int descriptor = draft_.create();
    if (descriptor < 0) throw file_error("write", path, errno);
    if (permissions) fchmod(descriptor, *permissions | S_IWUSR);
    close(descriptor);
  });
  return world.together([&] {
    if (access(draft_.path().c_str(), F_OK) != 0) {
      throw Error(Fault::bad_input,
                  fmt::format("cannot write {}: rank {} does not share its folder with rank 0",
                              path, world.rank()));
    }
    return File::for_writing(draft_.path(), path);
  });
}

void OutputFile::commit() {
  const Communicator& world = context_.world();
  world.together([&] { file_.flush(); });
  world.together([&] {
    if (world.rank() != 0) return;
    if (std::rename(draft_.path().c_str(), output_.place.c_str()) != 0) {
      throw file_error("write", file_.name(), errno);
    }
  });
}

}  // namespace skerry::detail
