#include "files/parts.hpp"

#include <algorithm>
#include <cctype>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

#include "skerry/detail/io/file.hpp"
#include "skerry/detail/io/stream.hpp"
#include "skerry/file_names.hpp"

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
  const bool matches = is_glob(input);
  for (const std::string& path : matches ? glob_matches(input) : Paths{input})
    add_files(path, files);
  if (!files.empty()) return files;
  throw content_error(input, matches ? "no file matches" : "the folder holds no files");
}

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

std::vector<Part> find_parts(const Source& input) {
  Paths files = matching_files(input.path);
  std::set<std::string> companions;
  std::set<std::string> vertex_lists;
  for (const std::string& file : files) {
    const Companions beside(file);
    companions.insert(beside.all.begin(), beside.all.end());
    const auto list = std::ranges::find_if(beside.vertex_lists, [](const std::string& path) {
      std::error_code absent;
      return fs::exists(path, absent);
    });
    if (list != beside.vertex_lists.end()) vertex_lists.insert(*list);
  }
  std::erase_if(files, [&](const std::string& file) { return companions.contains(file); });
  std::sort(files.begin(), files.end(), [](const std::string& a, const std::string& b) {
    return strverscmp(a.c_str(), b.c_str()) < 0;
  });
  const std::size_t edge_lists = files.size();
  files.insert(files.end(), vertex_lists.begin(), vertex_lists.end());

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
    parts.push_back({source, bytes, text.decoded, i >= edge_lists,
                     declares_undirected(Companions(files[i]).properties)});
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
