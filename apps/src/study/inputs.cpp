#include "study/inputs.hpp"

#include <algorithm>
#include <filesystem>
#include <set>
#include <sstream>

#include "skerry/file_names.hpp"
#include "skerry/generator.hpp"

namespace skerry::app::study {
namespace {

namespace fs = std::filesystem;

// One spelling for a file, so that a study finds its rows again.
std::string input_name(const fs::path& path) {
  const std::string name = path.lexically_normal();
  std::error_code absent;
  const bool is_the_same = fs::equivalent(name, path, absent) && !Generator::is_spec(name);
  return is_the_same ? name : path.string();
}

// Hidden files, notes, and what a study writes.
bool is_no_input(const fs::path& path, const fs::path& output) {
  if (is_beside_the_data(path.string()) || path.extension() == ".md") return true;
  const std::string name = path.filename();
  std::error_code absent;
  return (name == "study.csv" || name == "profile.json" || name == "report.html") &&
         fs::equivalent(path.parent_path(), output, absent);
}

// A folder that cannot be listed stays an input, whose failure is noted.
void add_files(const fs::path& folder, const fs::path& output, std::set<std::string>& files) {
  std::error_code failure;
  for (fs::directory_iterator next(folder, failure); !failure && next != fs::directory_iterator();
       next.increment(failure)) {
    if (is_no_input(next->path(), output)) continue;
    std::error_code unknown;
    if (next->is_directory(unknown)) {
      if (!next->is_symlink(unknown)) add_files(next->path(), output, files);
    } else if (!next->is_other(unknown)) {
      files.insert(input_name(next->path()));
    }
  }
  if (failure) files.insert(folder);
}

std::set<std::string> inputs_in(const std::string& operand, const fs::path& output) {
  std::error_code absent;
  if (Generator::is_spec(operand)) return {operand};
  if (!fs::is_directory(operand, absent)) return {input_name(operand)};
  std::set<std::string> files;
  add_files(operand, output, files);
  for (const std::string& file : std::set(files)) {
    for (const std::string& companion : Companions(file).all) files.erase(companion);
  }
  return files;
}

}  // namespace

std::vector<std::string> built_in_inputs() {
  return {"mesh:100x100",
          "kronecker:scale=11",
          "uniform:scale=12",
          "mesh:16x16x16,points=27,dof=3",
          "kronecker:scale=15,edgefactor=4,directed=1",
          "ssca2:scale=15",
          "random:rows=2000,columns=9000,density=0.05",
          "mesh:20x2000",
          "mesh:800x800",
          "mesh:80x80x80",
          "uniform:scale=19,degree=4",
          "kronecker:scale=18"};
}

std::vector<std::string> list_inputs(const Communicator& world,
                                     const std::vector<std::string>& operands,
                                     const std::string& output) {
  // One rank asks the file system, so that all have the same list.
  std::string listing;
  world.together([&] {
    if (world.rank() != 0) return;
    std::set<std::string> seen;
    for (const std::string& operand : operands) {
      for (const std::string& input : inputs_in(operand, output)) {
        if (seen.insert(input).second) listing += input + '\0';
      }
    }
  });
  std::istringstream names(world.broadcast(std::move(listing), 0));
  std::vector<std::string> inputs;
  for (std::string name; std::getline(names, name, '\0');) inputs.push_back(name);
  return inputs;
}

}  // namespace skerry::app::study
