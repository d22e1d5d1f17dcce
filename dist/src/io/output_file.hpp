#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "skerry/context.hpp"
#include "skerry/detail/io/file.hpp"

namespace skerry::detail {

/// Collective. Throws an Error unless the disk of `path` has room for `what`, which is plural.
void require_disk(const Context& context, const std::string& path, double bytes,
                  std::string_view what);

/// A file that all ranks write under a temporary name. It takes its real name in `commit`, and
/// vanishes if that is never reached. All but `write` is collective.
class OutputFile {
 public:
  OutputFile(Context context, const std::string& path);

  /// Runs each rank's `work`, like `Communicator::together`. It must not communicate.
  void writing(FunctionRef<void()> work) const;
  /// Only within such work, whose threads may write at once, to stretches that no other writes.
  void write(std::uint64_t offset, std::string_view bytes) const;

  void commit();

 private:
  // Removes the temporary file, on the rank that made it.
  struct Draft {
    Draft() = default;
    Draft(const Draft&) = delete;
    Draft& operator=(const Draft&) = delete;
    ~Draft();

    std::string path;
    std::string final_path;
  };

  // On NFS and its like, each node caches whole pages, and would write its stale copy of a
  // neighbour's bytes back with its own. This is what keeps it from that.
  enum class Guard { none, locks, turns };

  File create(const std::string& path);
  Guard guard_needed() const;

  Context context_;
  Draft draft_;
  std::string shared_path_;  // The draft's, on every rank.
  File file_;
  Guard guard_;
};

/// An OutputFile of text, which is packed if its name ends in `.gz`. Every call is collective.
class TextOutput {
 public:
  /// Appends the line of item i to `text`. It runs on many threads at once.
  using Format = std::function<void(std::size_t i, std::string& text)>;
  /// Gets ready to format the items [begin, begin + count) as 0, 1, ...; it may communicate.
  using Prepare = std::function<void(std::size_t begin, std::size_t count)>;

  TextOutput(const Context& context, const std::string& path);

  /// Adds each rank's text, in the order of the ranks.
  void append(std::string_view text);
  /// Adds rank 0's text alone.
  void append_once(std::string_view text);
  /// Adds each rank's few lines, in the order of the ranks.
  void append_lines(std::size_t count, const Format& format);
  /// The same for any number of lines, of which it holds only a batch at a time.
  void stream_lines(std::size_t count, const Prepare& prepare, const Format& format);

  void commit() { output_.commit(); }

 private:
  std::uint64_t format_pieces(std::size_t count, const Format& format);
  void write_pieces(std::uint64_t offset) const;
  std::uint64_t reserve(std::uint64_t bytes);

  Context context_;
  OutputFile output_;
  bool packed_;
  std::uint64_t size_ = 0;
  std::vector<std::string> pieces_;
};

}  // namespace skerry::detail
