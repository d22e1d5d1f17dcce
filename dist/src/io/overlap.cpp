// Whether an output would overwrite another, or an input.

#include <fnmatch.h>
#include <glob.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <memory>
#include <span>

#include "skerry/detail/io/file.hpp"
#include "skerry/output.hpp"

namespace skerry {
namespace {

namespace fs = std::filesystem;

// A terminal or /dev/null keeps nothing that could be lost.
bool keeps_bytes(const Output& output) {
  std::error_code absent;
  return !fs::is_character_file(output.place, absent) && !fs::is_socket(output.place, absent);
}

fs::path resolved(const fs::path& path) {
  std::error_code unknown;
  return fs::weakly_canonical(fs::absolute(path), unknown);
}

// Unlike fs::equivalent, it knows pipes, and files that are yet to be made.
bool is_at(const Output& output, const fs::path& path) {
  struct stat a {};
  struct stat b {};
  if (stat(output.place.c_str(), &a) == 0 && stat(path.c_str(), &b) == 0)
    return a.st_dev == b.st_dev && a.st_ino == b.st_ino;
  const fs::path place = resolved(output.place);
  return !place.empty() && place == resolved(path);
}

bool is_passed_over(const fs::path& entry) {
  const std::string name = detail::plain_name(entry.string());
  return name.starts_with('.') || name.starts_with('_') || name.starts_with("readme");
}

// LDBC's files that are read with a `.e`.
bool accompanies(const Output& output, fs::path edges) {
  if (!detail::plain_name(edges.string()).ends_with(".e")) return false;
  if (edges.extension() != ".e" && edges.extension() != ".E") edges.replace_extension();
  return std::ranges::any_of(
      std::array{".v", ".V", ".v.gz", ".properties"},
      [&](const char* ending) { return is_at(output, fs::path(edges).replace_extension(ending)); });
}

bool lies_within(const Output& output, const fs::path& input) {
  std::error_code failure;
  if (!fs::is_directory(input, failure)) return is_at(output, input) || accompanies(output, input);
  // A way that leads out of the folder starts with a dot too.
  const fs::path way = resolved(output.place).lexically_relative(resolved(input));
  if (!way.empty() && std::none_of(way.begin(), way.end(), is_passed_over)) return true;
  for (fs::directory_iterator next(input, failure); !failure && next != fs::directory_iterator();
       next.increment(failure)) {
    if (!is_passed_over(next->path()) && lies_within(output, next->path())) return true;
  }
  return false;
}

template <class Test>
bool any_match(const fs::path& pattern, Test&& test) {
  glob_t matches{};
  const std::unique_ptr<glob_t, void (*)(glob_t*)> cleanup(&matches, globfree);
  glob(pattern.c_str(), 0, nullptr, &matches);
  return std::ranges::any_of(std::span(matches.gl_pathv, matches.gl_pathc), test);
}

bool matches_glob(const Output& output, const fs::path& pattern) {
  const fs::path name = fs::path(output.place).filename();
  const auto holds_it = [&](const char* match) { return lies_within(output, match); };
  const auto will_hold_it = [&](const char* folder) { return is_at(output, folder / name); };
  return any_match(pattern, holds_it) ||
         (fnmatch(pattern.filename().c_str(), name.c_str(), FNM_PERIOD) == 0 &&
          any_match(("." / pattern).parent_path(), will_hold_it));
}

}  // namespace

bool collide(const Output& a, const Output& b) {
  return (a.descriptor && a.descriptor == b.descriptor) || (keeps_bytes(a) && is_at(a, b.place));
}

bool is_part_of(const Output& output, const std::string& input) {
  if (!keeps_bytes(output)) return false;
  std::error_code absent;
  if (fs::exists(input, absent)) return lies_within(output, input);
  return input.find_first_of("*?[") != input.npos && matches_glob(output, input);
}

}  // namespace skerry
