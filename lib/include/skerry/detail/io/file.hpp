#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "skerry/error.hpp"

namespace skerry::detail {

/// The Error for a system call that failed with `code`: "cannot <action> <path>: <reason>".
Error file_error(std::string_view action, std::string_view path, int code);

/// The Error for what a file holds, at a line counted from 1 or as a whole.
Error content_error(std::string_view path, std::uint64_t line, std::string_view problem);
Error content_error(std::string_view path, std::string_view problem);

/// A file to be read.
struct Source {
  std::string path;
  std::string name = path;  ///< What the user calls it, such as a pipe that has been saved.
  std::string member{};     ///< What is to be read of an archive.
};

/// An open regular file, which many threads may read or write at once.
class File {
 public:
  static File for_reading(const Source& source);
  /// Opens an existing file. Errors call it `name`.
  static File for_writing(const std::string& path, const std::string& name);

  File(File&& other) noexcept;
  File& operator=(File&&) = delete;
  ~File();

  const std::string& name() const { return name_; }
  std::uint64_t size() const;

  /// Returns the bytes read, which are fewer than asked only at the end of the file.
  std::size_t read(std::uint64_t offset, void* data, std::size_t bytes) const;
  void write(std::uint64_t offset, std::string_view bytes) const;
  /// The same while holding a lock on those bytes, under which a client of NFS writes back just
  /// them, and at once.
  void write_locked(std::uint64_t offset, std::string_view bytes) const;
  /// Tries to lock the byte at `offset`, and lets go.
  bool grants_locks(std::uint64_t offset) const;
  /// Whether its file system is known to keep the writes of several nodes apart without locks.
  bool is_on_parallel_file_system() const;
  /// Waits for the disk. Some file systems report only here that they are full.
  void flush() const;

 private:
  File(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {}

  /// Returns 0 or an error code.
  int set_lock(short type, std::uint64_t offset, std::size_t bytes) const;

  int descriptor_;
  std::string name_;
};

}  // namespace skerry::detail
