#pragma once

#include <cstdint>
#include <string>

#include "files/temporary_path.hpp"
#include "skerry/detail/io/file.hpp"
#include "skerry/output.hpp"

namespace skerry::detail {

/// Collective. Throws an Error unless the disk of `output` has room for `what`, which is plural.
void require_disk(const Context& context, const Output& output, double bytes,
                  std::string_view what);

/// A file that all ranks write under a temporary name. It takes its real name in `commit`, and
/// vanishes if that is never reached. All but `write` is collective.
class OutputFile {
 public:
  OutputFile(Context context, Output output);

  /// Runs each rank's `work`, like `Communicator::together`. It must not communicate.
  void writing(FunctionRef<void()> work) const;
  /// Only within such work, whose threads may write at once, to stretches that no other writes.
  void write(std::uint64_t offset, std::string_view bytes) const;

  void commit();

 private:
  // On NFS and its like, each node caches whole pages, and would write its stale copy of a
  // neighbour's bytes back with its own. This is what keeps it from that.
  enum class Guard { none, locks, serial };

  File create() const;
  Guard guard_needed() const;

  Context context_;
  Output output_;
  TemporaryPath draft_;
  File file_;
  Guard guard_;
};

}  // namespace skerry::detail
