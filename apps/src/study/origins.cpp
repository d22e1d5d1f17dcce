#include "study/origins.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <filesystem>
#include <fstream>
#include <map>

#include "skerry/error.hpp"
#include "skerry/file_names.hpp"
#include "skerry/io.hpp"

namespace skerry::app::study {
namespace {

// Nothing for a generator.
std::string stamp_of_files(const std::string& input) {
  std::string stamp;
  for (const std::string& path : is_glob(input) ? glob_matches(input) : std::vector{input}) {
    struct stat file {};
    if (stat(path.c_str(), &file) == 0) stamp += fmt::format(" {}@{}", file.st_size, file.st_mtime);
  }
  return stamp;
}

}  // namespace

void note_origins(const Context& context, const Journal& journal, const std::string& folder,
                  const std::vector<std::string>& inputs, const std::string& options) {
  const std::string path = std::filesystem::path(folder) / ".origins";
  std::string text;
  context.world().together([&] {
    if (context.world().rank() != 0) return;
    std::map<std::string, std::string> origins;
    std::ifstream file(path);
    for (std::string input; std::getline(file, input, '\0');)
      std::getline(file, origins[input], '\0');

    std::set<std::string> measured;
    for (const Record& record : journal.records()) {
      if (record.at("status") == "ok") measured.insert(cell_of(record, "input"));
    }
    for (const std::string& input : inputs) {
      const std::string origin = options + stamp_of_files(input);
      if (measured.contains(input) && origins.contains(input) && origins[input] != origin) {
        throw Error(Fault::bad_input,
                    fmt::format("{} has rows from before {} or the options changed; use another "
                                "folder, or delete {} if that makes no difference",
                                journal.path(), input, path));
      }
      origins[input] = origin;
    }
    for (const auto& [input, origin] : origins)
      text += fmt::format("{}{}{}{}", input, '\0', origin, '\0');
  });
  write_text(context, text, path);
}

}  // namespace skerry::app::study
