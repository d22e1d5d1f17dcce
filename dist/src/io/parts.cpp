#include "io/parts.hpp"

#include <glob.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <memory>
#include <set>
#include <sstream>

#include "skerry/detail/io/file.hpp"
#include "skerry/detail/io/stream.hpp"

namespace skerry::detail {
namespace {

namespace fs = std::filesystem;
using Paths = std::vector<std::string>;

void add_files(const std::string& path, Paths& files) {
  std::error_code failure;
  if (!fs::is_directory(path, failure)) return files.push_back(path);
  for (fs::directory_iterator next(path, failure); !failure && next != fs::directory_iterator();
       next.increment(failure)) {
    if (!is_beside_the_data(next->path().string())) add_files(next->path(), files);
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

// What LDBC Graphalytics keeps beside NAME.e.
struct Companions {
  std::set<std::string> vertex_lists;
  std::set<std::string> others;
  std::set<std::string> undirected;  // The lists of edges that are.
};

bool declares_undirected(const std::string& properties) {
  std::ifstream lines(properties);
  for (std::string line; std::getline(lines, line);) {
    std::erase_if(line, [](unsigned char c) { return std::isspace(c) != 0; });
    for (char& c : line) c = c == ':' ? '=' : static_cast<char>(std::tolower(c));
    const bool is_comment = line.starts_with('#') || line.starts_with('!');
    if (!is_comment && ("." + line).ends_with(".directed=false")) return true;
  }
  return false;
}

Companions companions_of(const Paths& files) {
  Companions found;
  for (const std::string& file : files) {
    if (!plain_name(file).ends_with(".e")) continue;
    fs::path path = file;
    if (path.extension() != ".e" && path.extension() != ".E") path.replace_extension();
    const std::string stem = path.replace_extension();
    for (const char* ending : {".v", ".V", ".v.gz", ".v.xz", ".v.zst", ".v.bz2"}) {
      std::error_code failure;
      if (!fs::exists(stem + ending, failure)) continue;
      found.vertex_lists.insert(stem + ending);
      break;
    }
    if (declares_undirected(stem + ".properties")) found.undirected.insert(file);
    for (const char* ending : {".properties", "-BFS", "-CDLP", "-LCC", "-PR", "-SSSP", "-WCC"}) {
      found.others.insert(stem + ending);
    }
  }
  return found;
}

std::vector<Part> find_parts(const Source& input) {
  Paths files = matching_files(input.path);
  const Companions companions = companions_of(files);
  std::erase_if(files, [&](const std::string& file) {
    return companions.vertex_lists.contains(file) || companions.others.contains(file);
  });
  std::sort(files.begin(), files.end(), [](const std::string& a, const std::string& b) {
    return strverscmp(a.c_str(), b.c_str()) < 0;
  });
  const std::size_t edge_lists = files.size();
  files.insert(files.end(), companions.vertex_lists.begin(), companions.vertex_lists.end());

  std::vector<Part> parts;
  for (std::size_t i = 0; i < files.size(); ++i) {
    Source source{files[i], files[i] == input.path ? input.name : files[i]};
    const std::uint64_t bytes = File::for_reading(source).size();
    // A further ending would be kept.
    if (bytes == 0 && plain_name(source.name) + "." != plain_name(source.name + ".")) {
      throw content_error(source.name,
                          "is empty, without even the header of a packed file; is it cut off?");
    }
    source.member = main_member(source);
    const Text text = open_text(source);
    if (parts.empty() && i + 1 < edge_lists && text.stream->peek(1).empty()) continue;
    parts.push_back(
        {source, bytes, text.decoded, i >= edge_lists, companions.undirected.contains(files[i])});
  }
  return parts;
}

}  // namespace

std::vector<Part> list_parts(const Context& context, const Source& input) {
  // One rank asks the file system, so that all have the same list.
  const Communicator& world = context.world();
  std::stringstream listing;
  world.together([&] {
    if (world.rank() != 0) return;
    for (const Part& part : find_parts(input)) {
      listing << part.bytes << ' ' << part.is_packed << ' ' << part.lists_vertices << ' '
              << part.is_undirected << '\0' << part.source.name << '\0' << part.source.member
              << '\0';
    }
  });
  listing.str(world.broadcast(listing.str(), 0));

  std::vector<Part> parts;
  for (Part part;
       listing >> part.bytes >> part.is_packed >> part.lists_vertices >> part.is_undirected;) {
    std::getline(listing.ignore(), part.source.name, '\0');
    std::getline(listing, part.source.member, '\0');
    // Each rank has its own path to a pipe that has been saved.
    part.source.path = part.source.name == input.name ? input.path : part.source.name;
    parts.push_back(part);
  }
  return parts;
}

}  // namespace skerry::detail
