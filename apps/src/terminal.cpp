#include "terminal.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>

namespace skerry::app {
namespace {

// mpirun gives its ranks a pipe for standard error, so what counts is where its own goes.
bool launcher_writes_to_terminal() {
  if (std::getenv("OMPI_COMM_WORLD_RANK") == nullptr && std::getenv("PMI_RANK") == nullptr) {
    return false;
  }
  std::error_code unreadable;
  const std::string target =
      std::filesystem::read_symlink(fmt::format("/proc/{}/fd/2", getppid()), unreadable);
  return target.starts_with("/dev/pts/") || target.starts_with("/dev/tty");
}

}  // namespace

Terminal::Terminal() : watched_(isatty(STDERR_FILENO) != 0 || launcher_writes_to_terminal()) {}

void Terminal::tell(std::string_view line) {
  clear_progress();
  fmt::print(stderr, "{}\n", line);
}

void Terminal::warn(std::string_view message) {
  tell(fmt::format("skerry: warning: {}", message));
}

void Terminal::show_progress(std::string_view task, double fraction_done) {
  if (!watched_ || Clock::now() < next_update_) return;
  next_update_ = Clock::now() + std::chrono::milliseconds(200);
  showing_ = true;
  fmt::print(stderr, "\r\033[K{} {:.0f}%", task, 100 * fraction_done);
}

void Terminal::clear_progress() {
  if (showing_) std::fputs("\r\033[K", stderr);
  showing_ = false;
}

}  // namespace skerry::app
