#include "io/output_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <random>

#include "skerry/detail/io/stream.hpp"
#include "skerry/detail/router.hpp"
#include "skerry/io.hpp"
#include "skerry/text.hpp"

namespace skerry {
namespace detail {
namespace {

namespace fs = std::filesystem;

// Where the bytes belong: a link keeps pointing at its file.
fs::path behind_links(fs::path path) {
  constexpr int most_links = 40;
  std::error_code failure;
  for (int link = 0; link < most_links && fs::is_symlink(path, failure); ++link) {
    path = path.parent_path() / fs::read_symlink(path, failure);
  }
  return path;
}

// The permissions of the file that is to be replaced, if there is one.
std::optional<mode_t> check_replaceable(const std::string& path) {
  if (path.empty()) throw Error(Fault::bad_input, "the output's name is empty");
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) {
    if (errno == ENOENT) return std::nullopt;
    throw file_error("write", path, errno);
  }
  if (S_ISDIR(status.st_mode)) throw file_error("write", path, EISDIR);
  if (!S_ISREG(status.st_mode)) {
    throw Error(Fault::bad_input, fmt::format("cannot write {}: it is not a regular file", path));
  }
  if (access(path.c_str(), W_OK) != 0) throw file_error("write", path, errno);
  return status.st_mode & ACCESSPERMS;
}

}  // namespace

void require_disk(const Context& context, const std::string& path, double bytes,
                  std::string_view what) {
  context.world().together([&] {
    std::error_code unknown;
    const auto space = fs::space(fs::absolute(behind_links(path)).parent_path(), unknown);
    const auto free = static_cast<double>(space.available);
    if (unknown || bytes <= free) return;
    throw Error(Fault::resources,
                fmt::format("not enough disk: {} need {} or more in {}, where {} is free", what,
                            format_bytes(bytes), path, format_bytes(free)));
  });
}

OutputFile::Draft::~Draft() {
  if (!path.empty()) unlink(path.c_str());
}

OutputFile::OutputFile(Context context, const std::string& path)
    : context_(std::move(context)), file_(create(path)), guard_(guard_needed()) {}

OutputFile::Guard OutputFile::guard_needed() const {
  const Communicator& world = context_.world();
  if (context_.node().size() == world.size() || !world.any(!file_.is_on_parallel_file_system()))
    return Guard::none;
  return world.any(!file_.grants_locks(to_size(world.rank()))) ? Guard::turns : Guard::locks;
}

void OutputFile::writing(FunctionRef<void()> work) const {
  const Communicator& world = context_.world();
  if (guard_ != Guard::turns) return world.together(work);
  for (int turn = 0; turn < world.size(); ++turn) {
    world.together([&] {
      if (turn != world.rank()) return;
      // Opening a file makes a node drop the pages that others have changed.
      const File reopened = File::for_writing(shared_path_, file_.name());
      work();
      file_.flush();
    });
  }
}

void OutputFile::write(std::uint64_t offset, std::string_view bytes) const {
  guard_ == Guard::locks ? file_.write_locked(offset, bytes) : file_.write(offset, bytes);
}

File OutputFile::create(const std::string& path) {
  const Communicator& world = context_.world();
  world.together([&] {
    if (world.rank() != 0) return;
    const std::optional<mode_t> permissions = check_replaceable(path);
    const fs::path target = behind_links(path);
    const fs::path draft =
        target.parent_path() /
        fmt::format(".{:.100}.{:08x}.tmp", target.filename().string(), std::random_device()());
    const int descriptor =
        open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE);
    if (descriptor < 0) throw file_error("write", path, errno);
    if (permissions) fchmod(descriptor, *permissions | S_IWUSR);
    close(descriptor);
    draft_.path = draft;
    draft_.final_path = target;
  });
  shared_path_ = world.broadcast(draft_.path, 0);
  return world.together([&] {
    if (access(shared_path_.c_str(), F_OK) != 0) {
      throw Error(Fault::bad_input,
                  fmt::format("cannot write {}: rank {} does not share its folder with rank 0",
                              path, world.rank()));
    }
    return File::for_writing(shared_path_, path);
  });
}

void OutputFile::commit() {
  const Communicator& world = context_.world();
  world.together([&] { file_.flush(); });
  world.together([&] {
    if (world.rank() != 0) return;
    if (std::rename(draft_.path.c_str(), draft_.final_path.c_str()) != 0) {
      throw file_error("write", file_.name(), errno);
    }
    draft_.path.clear();
  });
}

TextOutput::TextOutput(const Context& context, const std::string& path)
    : context_(context),
      output_(context, path),
      packed_(plain_name(path).size() < fs::path(path).filename().string().size()) {}

void TextOutput::append(std::string_view text) {
  append_lines(1, [&](std::size_t, std::string& piece) { piece = text; });
}

void TextOutput::append_once(std::string_view text) {
  append_lines(context_.world().rank() == 0 ? 1 : 0,
               [&](std::size_t, std::string& piece) { piece = text; });
}

void TextOutput::append_lines(std::size_t count, const Format& format) {
  write_pieces(reserve(format_pieces(count, format)));
}

void TextOutput::stream_lines(std::size_t count, const Prepare& prepare, const Format& format) {
  const Communicator& world = context_.world();
  const auto pass = [&](std::size_t lines, std::uint64_t offset, bool writes) {
    in_batches(world, context_.threads(), lines, [&](std::size_t begin, std::size_t batch) {
      context_.progress("writing", static_cast<double>(begin) / static_cast<double>(lines + 1));
      prepare(begin, batch);
      const std::uint64_t bytes = format_pieces(batch, format);
      if (!writes) pieces_.clear();
      write_pieces(offset);
      offset += bytes;
    });
    return offset;
  };
  // Only rank 0 knows where its text starts. The others have to measure theirs first.
  const bool first = world.rank() == 0;
  const std::uint64_t start = size_;
  const std::uint64_t offset = reserve(pass(count, start, first) - start);
  pass(first ? 0 : count, offset, true);
}

std::uint64_t TextOutput::format_pieces(std::size_t count, const Format& format) {
  constexpr std::size_t piece_lines = 1 << 13;
  return context_.world().together([&] {
    pieces_.resize(divide_up(count, piece_lines));
    parallel_chunks(context_.threads(), count, piece_lines,
                    [&](std::size_t begin, std::size_t end) {
                      // Out of the array, so that threads do not write to one cache line.
                      std::string piece = std::move(pieces_[begin / piece_lines]);
                      piece.clear();
                      for (std::size_t i = begin; i < end; ++i) format(i, piece);
                      pieces_[begin / piece_lines] = packed_ ? gzip(piece) : std::move(piece);
                    });
    std::uint64_t bytes = 0;
    for (const std::string& piece : pieces_) bytes += piece.size();
    return bytes;
  });
}

void TextOutput::write_pieces(std::uint64_t offset) const {
  output_.writing([&] {
    for (const std::string& piece : pieces_) {
      output_.write(offset, piece);
      offset += piece.size();
    }
  });
}

std::uint64_t TextOutput::reserve(std::uint64_t bytes) {
  const std::uint64_t offset = size_ + context_.world().sum_before(bytes);
  size_ += context_.world().sum(bytes);
  return offset;
}

}  // namespace detail

void require_writable(const Context& context, const std::string& path) {
  const detail::OutputFile trial(context, path);
}

void write_text(const Context& context, std::string_view part, const std::string& path) {
  detail::TextOutput output(context, path);
  output.append(part);
  output.commit();
}

}  // namespace skerry
