#pragma once

#include <gmock/gmock.h>

#include <filesystem>
#include <string>
#include <vector>

#include "skerry/io.hpp"
#include "support/errors.hpp"

namespace skerry::test {

using Lines = std::vector<std::string>;

/// A folder that all ranks share for one test, and a context that notes its warnings.
class FileTest : public testing::Test {
 protected:
  FileTest();
  ~FileTest() override;

  const Communicator& world() const { return context.world(); }
  std::string path(const std::string& name) const { return folder_ / name; }

  // All of these are collective.
  std::string save(const std::string& name, const std::string& bytes) const;
  std::string contents(const std::string& name) const;
  Lines files() const;
  Entries read(const std::string& name, const std::string& bytes, const ReadOptions& options = {});
  /// The warnings since the last call.
  Lines warnings();
  void expect_refused(const std::string& name, const std::string& bytes, const std::string& words,
                      const ReadOptions& options = {});

 private:
  std::filesystem::path folder_;
  std::string warnings_;

 protected:
  Context context;  // Last, since making it may warn.
};

/// Collective. All ranks' tuples in order, each as `SOURCE>TARGET` or `SOURCE>TARGET=VALUE`.
Lines listed(const Entries& entries);

/// Collective. The labels of all the vertices.
Lines vertices(const Entries& entries);

}  // namespace skerry::test
