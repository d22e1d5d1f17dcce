#include "terminal.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>

#include "descriptors.hpp"

namespace skerry::app {
namespace {

bool is_watched() {
  if (isatty(STDERR_FILENO) != 0) return true;
  std::error_code unreadable;
  const std::string target =
      std::filesystem::read_symlink(shells_descriptor(STDERR_FILENO), unreadable);
  return target.starts_with("/dev/pts/") || target.starts_with("/dev/tty");
}

}  // namespace

Terminal::Terminal() : watched_(is_watched()) {}

void Terminal::tell(std::string_view line) {
  clear_progress();
  std::fputs(fmt::format("{}\n", line).c_str(), stderr);
}

void Terminal::warn(std::string_view message) {
  tell(fmt::format("skerry: warning: {}", message));
}

void Terminal::show_progress(std::string_view task, double fraction_done) {
  if (!watched_ || Clock::now() < next_update_) return;
  next_update_ = Clock::now() + std::chrono::milliseconds(200);
  showing_ = true;
  std::fputs(fmt::format("\r\033[K{} {:.0f}%", task, 100 * fraction_done).c_str(), stderr);
}

void Terminal::clear_progress() {
  if (showing_) std::fputs("\r\033[K", stderr);
  showing_ = false;
}

}  // namespace skerry::app
