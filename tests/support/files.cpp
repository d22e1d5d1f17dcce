#include "support/files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <numeric>
#include <sstream>

namespace skerry::test {
namespace {

namespace fs = std::filesystem;

Lines lines_of(const std::string& text) {
  Lines lines;
  std::istringstream in(text);
  for (std::string line; std::getline(in, line);) lines.push_back(line);
  return lines;
}

std::string value_text(const Values& values, std::size_t i) {
  if (const auto* reals = std::get_if<1>(&values)) return fmt::format("={}", (*reals)[i]);
  if (const auto* integers = std::get_if<2>(&values)) return fmt::format("={}", (*integers)[i]);
  if (const auto* pairs = std::get_if<3>(&values)) {
    return fmt::format("={}{:+}i", (*pairs)[i].real(), (*pairs)[i].imag());
  }
  return "";
}

}  // namespace

FileTest::FileTest()
    : context(MPI_COMM_WORLD, {.threads = 2, .on_warning = [this](std::string_view message) {
                                 warnings_.append(message).push_back('\n');
                               }}) {
  warnings_.clear();
  std::string name = fs::temp_directory_path() / "skerry-test-XXXXXX";
  if (world().rank() == 0) {
    EXPECT_NE(mkdtemp(name.data()), nullptr);
  }
  folder_ = world().broadcast(name, 0);
}

FileTest::~FileTest() {
  world().barrier();
  std::error_code ignored;
  if (world().rank() == 0) fs::remove_all(folder_, ignored);
}

std::string FileTest::save(const std::string& name, const std::string& bytes) const {
  world().barrier();
  if (world().rank() == 0) {
    fs::create_directories(fs::path(path(name)).parent_path());
    fs::remove(path(name));
    std::ofstream(path(name), std::ios::binary) << bytes;
  }
  world().barrier();
  return path(name);
}

std::string FileTest::contents(const std::string& name) const {
  std::ostringstream bytes;
  world().barrier();
  bytes << std::ifstream(path(name), std::ios::binary).rdbuf();
  world().barrier();
  return bytes.str();
}

Lines FileTest::files() const {
  Lines names;
  world().barrier();
  for (const auto& entry : fs::directory_iterator(folder_))
    names.push_back(entry.path().filename());
  world().barrier();
  std::sort(names.begin(), names.end());
  return names;
}

Entries FileTest::read(const std::string& name, const std::string& bytes,
                       const ReadOptions& options) {
  return read_entries(context, save(name, bytes), options);
}

Lines FileTest::warnings() {
  return lines_of(world().broadcast(std::exchange(warnings_, ""), 0));
}

void FileTest::expect_refused(const std::string& name, const std::string& bytes,
                              const std::string& words, const ReadOptions& options) {
  // The matcher would call again to explain a mismatch, on one rank alone.
  try {
    read(name, bytes, options);
    ADD_FAILURE() << "read what should fail with: " << words << "\n" << bytes.substr(0, 200);
  } catch (const Error& error) {
    EXPECT_EQ(error.fault(), Fault::bad_input);
    EXPECT_THAT(error.what(), testing::HasSubstr(words));
  }
}

Lines listed(const Entries& entries) {
  std::vector<Index> ends;
  for (const Tuple tuple : entries.tuples) ends.insert(ends.end(), {tuple.row(), tuple.column()});
  const IdTable ids =
      entries.rows >= entries.columns
          ? entries.ids
          : IdTable::numbered(entries.context, entries.columns, entries.ids.first());
  const Lines labels = ids.labels_of(ends);
  std::string text;
  for (std::size_t i = 0; i < entries.tuples.size(); ++i) {
    text +=
        fmt::format("{}>{}{}\n", labels[2 * i], labels[2 * i + 1], value_text(entries.values, i));
  }
  const std::vector<char> all = entries.context.world().concatenate<char>(text);
  return lines_of({all.begin(), all.end()});
}

Lines vertices(const Entries& entries) {
  std::vector<Index> indices(static_cast<std::size_t>(entries.ids.size()));
  std::iota(indices.begin(), indices.end(), 0);
  return entries.ids.labels_of(indices);
}

}  // namespace skerry::test
