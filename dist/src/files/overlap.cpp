// Whether an output would overwrite another, or an input.

#include <fnmatch.h>
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>

#include "skerry/file_names.hpp"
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

bool lies_within(const Output& output, const fs::path& input) {
  std::error_code failure;
  const auto is_output = [&](const fs::path& path) { return is_at(output, path); };
  const auto is_passed_over = [](const fs::path& path) {
    return is_beside_the_data(path.string());
  };
  if (!fs::is_directory(input, failure))
    return is_output(input) || std::ranges::any_of(Companions(input).all, is_output);
  // A way that leads out of the folder starts with a dot too.
  const fs::path way = resolved(output.place).lexically_relative(resolved(input));
  if (!way.empty() && std::none_of(way.begin(), way.end(), is_passed_over)) return true;
  for (fs::directory_iterator next(input, failure); !failure && next != fs::directory_iterator();
       next.increment(failure)) {
    if (!is_passed_over(next->path()) && lies_within(output, next->path())) return true;
  }
  return false;
}

bool matches_glob(const Output& output, const fs::path& pattern) {
  const fs::path name = fs::path(output.place).filename();
  const auto holds_it = [&](const std::string& match) { return lies_within(output, match); };
  const auto will_hold_it = [&](const std::string& folder) { return is_at(output, folder / name); };
  return std::ranges::any_of(glob_matches(pattern), holds_it) ||
         (fnmatch(pattern.filename().c_str(), name.c_str(), FNM_PERIOD) == 0 &&
          std::ranges::any_of(glob_matches(("." / pattern).parent_path()), will_hold_it));
}

}  // namespace

bool collide(const Output& a, const Output& b) {
  return (a.descriptor && a.descriptor == b.descriptor) || (keeps_bytes(a) && is_at(a, b.place));
}

bool is_part_of(const Output& output, const std::string& input) {
  if (!keeps_bytes(output)) return false;
  return is_glob(input) ? matches_glob(output, input) : lies_within(output, input);
}

}  // namespace skerry
