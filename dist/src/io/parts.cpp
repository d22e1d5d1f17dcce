#include "io/parts.hpp"

#include <glob.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <memory>
#include <set>

#include "skerry/detail/io/file.hpp"
#include "skerry/detail/io/stream.hpp"

namespace skerry::detail {
namespace {

namespace fs = std::filesystem;
using Paths = std::vector<std::string>;

// Such as the `_SUCCESS` and `.part-0.crc` that Hadoop and Spark leave beside their parts.
bool is_beside_the_data(const fs::path& path) {
  const std::string name = plain_name(path.string());
  return name.starts_with('.') || name.starts_with('_') || name.starts_with("readme");
}

void add_files(const std::string& path, Paths& files) {
  std::error_code failure;
  if (!fs::is_directory(path, failure)) return files.push_back(path);
  for (fs::directory_iterator next(path, failure); !failure && next != fs::directory_iterator();
       next.increment(failure)) {
    if (!is_beside_the_data(next->path())) add_files(next->path(), files);
  }
  if (failure) throw file_error("read", path, failure.value());
}

Paths matching_files(const std::string& input) {
  Paths files;
  std::error_code failure;
  if (fs::exists(input, failure) || input.find_first_of("*?[") == input.npos) {
    add_files(input, files);
    if (files.empty()) throw content_error(input, "the folder holds no files");
    return files;
  }
  glob_t matches{};
  const std::unique_ptr<glob_t, void (*)(glob_t*)> cleanup(&matches, globfree);
  const auto unless_absent = [](const char*, int code) {
    return int{code != ENOENT && code != ENOTDIR};
  };
  if (glob(input.c_str(), 0, unless_absent, &matches) == GLOB_ABORTED) {
    throw file_error("read", input, EACCES);
  }
  for (std::size_t i = 0; i < matches.gl_pathc; ++i) add_files(matches.gl_pathv[i], files);
  if (files.empty()) throw content_error(input, "no file matches");
  return files;
}

std::set<std::string> vertex_lists_beside(const Paths& files) {
  std::set<std::string> lists;
  for (const std::string& file : files) {
    if (!plain_name(file).ends_with(".e")) continue;
    fs::path list = file;
    if (list.extension() != ".e" && list.extension() != ".E") list.replace_extension();
    list.replace_extension();
    for (const char* ending : {".v", ".V", ".v.gz"}) {
      std::error_code failure;
      if (!fs::exists(list.string() + ending, failure)) continue;
      lists.insert(list.string() + ending);
      break;
    }
  }
  return lists;
}

std::vector<Part> find_parts(const std::string& input) {
  Paths files = matching_files(input);
  const std::set<std::string> vertex_lists = vertex_lists_beside(files);
  std::erase_if(files, [&](const std::string& file) { return vertex_lists.contains(file); });
  std::sort(files.begin(), files.end(), [](const std::string& a, const std::string& b) {
    return strverscmp(a.c_str(), b.c_str()) < 0;
  });
  for (const std::string& file : files) {
    if (file.ends_with(".gz") && File::for_reading(file).size() == 0) {
      throw content_error(file, "is empty, without even gzip's header; is it cut off?");
    }
  }
  auto first = files.begin();
  while (first + 1 != files.end() && open_text(*first).stream->peek(1).empty()) ++first;
  files.erase(files.begin(), first);
  files.insert(files.end(), vertex_lists.begin(), vertex_lists.end());

  std::vector<Part> parts;
  for (const std::string& file : files) {
    parts.push_back({file, File::for_reading(file).size(), vertex_lists.contains(file)});
  }
  return parts;
}

}  // namespace

std::vector<Part> list_parts(const Context& context, const std::string& input) {
  // One rank asks the file system, so that all have the same list.
  const Communicator& world = context.world();
  std::string listing;
  world.together([&] {
    if (world.rank() != 0) return;
    for (const Part& part : find_parts(input)) {
      listing += std::to_string(part.bytes) + (part.lists_vertices ? 'v' : 'e') + part.path + '\0';
    }
  });
  listing = world.broadcast(std::move(listing), 0);

  std::vector<Part> parts;
  for (const char* line = listing.c_str(); *line != '\0'; line += std::strlen(line) + 1) {
    char* kind = nullptr;
    const std::uint64_t bytes = std::strtoull(line, &kind, 10);
    parts.push_back({kind + 1, bytes, *kind == 'v'});
  }
  return parts;
}

}  // namespace skerry::detail
