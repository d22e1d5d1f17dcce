#include "skerry/file_names.hpp"

#include <glob.h>

#include <array>
#include <cerrno>
#include <filesystem>
#include <memory>

#include "io/fields.hpp"
#include "skerry/detail/io/file.hpp"

namespace skerry {
namespace {

constexpr std::array<std::string_view, 5> packings{".gz", ".xz", ".zst", ".bz2", ".zip"};

}  // namespace

std::string plain_name(std::string_view path) {
  std::string name = detail::lower_case(path.substr(path.rfind('/') + 1));
  for (const std::string_view packing : packings) {
    if (name.ends_with(packing)) return name.erase(name.size() - packing.size());
  }
  return name;
}

bool is_beside_the_data(std::string_view path) {
  const std::string name = plain_name(path);
  return name.starts_with('.') || name.starts_with('_') || name.starts_with("readme");
}

bool is_glob(const std::string& input) {
  std::error_code absent;
  return input.find_first_of("*?[") != input.npos && !std::filesystem::exists(input, absent);
}

std::vector<std::string> glob_matches(const std::string& pattern) {
  glob_t matches{};
  const std::unique_ptr<glob_t, void (*)(glob_t*)> cleanup(&matches, globfree);
  const auto unless_absent = [](const char*, int code) {
    return int{code != ENOENT && code != ENOTDIR};
  };
  if (glob(pattern.c_str(), 0, unless_absent, &matches) == GLOB_ABORTED)
    throw detail::file_error("read", pattern, EACCES);
  return {matches.gl_pathv, matches.gl_pathv + matches.gl_pathc};
}

Companions::Companions(const std::string& edges) {
  if (!plain_name(edges).ends_with(".e")) return;
  const std::string stem = edges.substr(0, detail::lower_case(edges).rfind(".e"));
  vertex_lists = {stem + ".v", stem + ".V"};
  for (const std::string_view packing : packings)
    vertex_lists.push_back((stem + ".v").append(packing));
  properties = stem + ".properties";
  all = vertex_lists;
  all.push_back(properties);
  for (const char* kernel : {"-BFS", "-CDLP", "-LCC", "-PR", "-SSSP", "-WCC"})
    all.push_back(stem + kernel);
}

}  // namespace skerry
