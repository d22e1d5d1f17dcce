#include "files/saved_pipe.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

namespace skerry::detail {

SavedPipe::SavedPipe(const Context& context, const std::string& input) : source_{input} {
  const Communicator& world = context.world();
  std::error_code absent;
  const auto status = std::filesystem::status(input, absent);
  if (!world.broadcast(input == "-" || is_fifo(status) || is_socket(status), 0)) return;
  if (input == "-") source_.name = "standard input";
  open_nameless_file(context);

  const bool saves = context.node().rank() == 0;
  const Handle named = world.together([&] {
    const bool opens = world.rank() == 0 && input != "-";
    Handle pipe(opens ? std::fopen(input.c_str(), "rbe") : nullptr, std::fclose);
    if (opens && !pipe) throw file_error("read", input, errno);
    return pipe;
  });
  std::FILE* pipe = named ? named.get() : stdin;
  const Communicator savers = world.split(saves ? 0 : 1);
  constexpr std::size_t step = 1 << 20;
  std::string piece;
  do {
    world.together([&] {
      piece.resize(world.rank() == 0 ? step : 0);
      piece.resize(std::fread(piece.data(), 1, piece.size(), pipe));
      if (std::ferror(pipe) != 0) throw file_error("read", source_.name, errno);
    });
    if (saves) piece = savers.broadcast(std::move(piece), 0);
    world.together([&] {
      if (std::fwrite(piece.data(), 1, piece.size(), saved_.get()) != piece.size() ||
          std::fflush(saved_.get()) != 0) {
        throw file_error("save", source_.name + " in TMPDIR", errno);
      }
    });
  } while (world.any(piece.size() == step));
}

void SavedPipe::open_nameless_file(const Context& context) {
  const Communicator& node = context.node();
  std::string path;
  context.world().together([&] {
    if (node.rank() != 0) return;
    std::error_code absent;
    path = std::filesystem::temp_directory_path(absent) / "skerry-XXXXXX";
    const int descriptor = absent ? -1 : mkstemp(path.data());
    if (descriptor < 0) {
      throw file_error("save", source_.name + " in TMPDIR", absent ? absent.value() : errno);
    }
    close(descriptor);
  });
  path = node.broadcast(std::move(path), 0);
  saved_.reset(std::fopen(path.c_str(), "r+be"));
  const int failure = errno;
  node.barrier();
  if (node.rank() == 0) unlink(path.c_str());
  context.world().together([&] {
    if (!saved_) throw file_error("read", path, failure);
  });
  source_.path = fmt::format("/proc/self/fd/{}", fileno(saved_.get()));
}

}  // namespace skerry::detail
