#pragma once

#include <string>

namespace skerry::detail {

/// The name of a file that must not outlive this object, nor a job that is told to end. Every rank
/// should hold one, since a launcher may kill the others as soon as the first has ended.
class TemporaryPath {
 public:
  explicit TemporaryPath(std::string path);
  TemporaryPath(const TemporaryPath&) = delete;
  TemporaryPath& operator=(const TemporaryPath&) = delete;
  ~TemporaryPath();

  const std::string& path() const { return path_; }

  /// Makes the file, and returns its descriptor as `open` does. It fails once
  /// `remove_temporary_files` has been called.
  int create() const;

 private:
  std::string path_;
};

}  // namespace skerry::detail
