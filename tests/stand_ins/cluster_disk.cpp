// Makes each rank a node of its own, and puts the drafts of outputs on the file system that
// CLUSTER_DISK names:
//
//   nfs       A node keeps the pages that it has written to, and writes them back whole when it
//             syncs the file. Only what a thread writes under a lock goes straight through.
//   lockless  The same, but it grants no locks.
//   lustre    Writes go straight through, and a rank that asks for a lock is ended.

#include <fcntl.h>
#include <mpi.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdarg>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <mutex>
#include <string>

#include "next.hpp"

namespace {

using skerry::test::next;

constexpr off_t page_bytes = 4096;

bool is_disk(std::string_view kind) {
  return std::getenv("CLUSTER_DISK") == kind;
}

std::string path_of(int file) {
  return "/proc/self/fd/" + std::to_string(file);
}

bool is_draft(int file) {
  std::error_code closed;
  return std::filesystem::read_symlink(path_of(file), closed).extension() == ".tmp";
}

// A rank has one draft open at a time.
class PageCache {
 public:
  void write(int file, const char* bytes, off_t count, off_t offset) {
    const std::scoped_lock turn(mutex_);
    for (off_t i = 0; i < count; ++i) {
      std::string& page = fetch(file, (offset + i) / page_bytes);
      const auto place = static_cast<std::size_t>((offset + i) % page_bytes);
      page.resize(std::max(page.size(), place + 1));
      page[place] = bytes[i];
    }
  }

  void write_back(int file) {
    const std::scoped_lock turn(mutex_);
    for (const auto& [number, page] : pages_)
      next(pwrite, "pwrite")(file, page.data(), page.size(), number * page_bytes);
    pages_.clear();
  }

 private:
  std::string& fetch(int file, off_t number) {
    const auto [page, is_new] = pages_.try_emplace(number);
    if (!is_new) return page->second;
    std::ifstream server(path_of(file));
    page->second.resize(page_bytes);
    server.seekg(number * page_bytes).read(page->second.data(), page_bytes);
    page->second.resize(static_cast<std::size_t>(server.gcount()));
    return page->second;
  }

  std::mutex mutex_;
  std::map<off_t, std::string> pages_;
};

PageCache cache;
thread_local struct flock held_lock {};

bool is_locked(off_t offset, off_t count) {
  return held_lock.l_type == F_WRLCK && held_lock.l_start <= offset &&
         offset + count <= held_lock.l_start + held_lock.l_len;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" {

int MPI_Comm_split_type(MPI_Comm /*ranks*/, int /*type*/, int /*key*/, MPI_Info /*hints*/,
                        MPI_Comm* node) {
  return PMPI_Comm_dup(MPI_COMM_SELF, node);
}

int fstatfs(int file, struct statfs* system) noexcept {
  const int status = next(fstatfs, "fstatfs")(file, system);
  if (is_draft(file)) system->f_type = is_disk("lustre") ? 0x0bd00bd0 : 0x6969;
  return status;
}

ssize_t pwrite(int file, const void* bytes, size_t count, off_t offset) {
  if (is_disk("lustre") || !is_draft(file) || is_locked(offset, static_cast<off_t>(count)))
    return next(pwrite, "pwrite")(file, bytes, count, offset);
  cache.write(file, static_cast<const char*>(bytes), static_cast<off_t>(count), offset);
  return static_cast<ssize_t>(count);
}

int fdatasync(int file) {
  if (is_draft(file)) cache.write_back(file);
  return next(fdatasync, "fdatasync")(file);
}

int fcntl(int file, int command, ...) {
  std::va_list rest;
  va_start(rest, command);
  void* argument = va_arg(rest, void*);
  va_end(rest);
  if (command == F_SETLKW && is_draft(file)) {
    if (is_disk("lustre")) std::abort();
    if (is_disk("lockless")) {
      errno = ENOLCK;
      return -1;
    }
    held_lock = *static_cast<struct flock*>(argument);
  }
  return next(fcntl, "fcntl")(file, command, argument);
}
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
