#pragma once

#include <cstdio>
#include <memory>
#include <string>

#include "skerry/context.hpp"
#include "skerry/detail/io/file.hpp"

namespace skerry::detail {

/// Ranks read their shares side by side, and the head first. So rank 0's standard input, or a pipe
/// that it can open, is saved in a nameless temporary file on each node. Any other input stays as
/// it is.
class SavedPipe {
 public:
  /// Collective.
  SavedPipe(const Context& context, const std::string& input);

  /// Valid for as long as this is.
  const Source& source() const { return source_; }

 private:
  using Handle = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

  void open_nameless_file(const Context& context);

  Source source_;
  Handle saved_{nullptr, std::fclose};
};

}  // namespace skerry::detail
