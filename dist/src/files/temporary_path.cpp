#include "files/temporary_path.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <mutex>
#include <set>

#include "skerry/io.hpp"

namespace skerry {
namespace {

struct TemporaryPaths {
  std::mutex mutex;
  std::set<const detail::TemporaryPath*> held;
  bool is_ending = false;
};

// Never destroyed, since a signal may come while the process exits.
TemporaryPaths& temporary_paths() {
  static auto* const paths = new TemporaryPaths;
  return *paths;
}

}  // namespace

void remove_temporary_files() {
  TemporaryPaths& paths = temporary_paths();
  const std::scoped_lock lock(paths.mutex);
  paths.is_ending = true;
  for (const detail::TemporaryPath* temporary : paths.held) unlink(temporary->path().c_str());
}

namespace detail {

TemporaryPath::TemporaryPath(std::string path) : path_(std::move(path)) {
  const std::scoped_lock lock(temporary_paths().mutex);
  temporary_paths().held.insert(this);
}

TemporaryPath::~TemporaryPath() {
  unlink(path_.c_str());
  const std::scoped_lock lock(temporary_paths().mutex);
  temporary_paths().held.erase(this);
}

int TemporaryPath::create() const {
  const std::scoped_lock lock(temporary_paths().mutex);
  if (!temporary_paths().is_ending)
    return open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE);
  errno = ECANCELED;
  return -1;
}

}  // namespace detail
}  // namespace skerry
