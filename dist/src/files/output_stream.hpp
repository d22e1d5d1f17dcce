#pragma once

#include <string_view>

#include "skerry/output.hpp"

namespace skerry::detail {

/// Standard output, a pipe or a device, to which rank 0 passes on the bytes of all ranks. All but
/// `is_read` is collective.
class OutputStream {
 public:
  /// Throws the Error that opening would. It does not open, which a pipe's reader would take for
  /// the end.
  static void require_writable(const Communicator& world, const Output& output);

  /// Waits until a named pipe has a reader.
  OutputStream(Communicator world, Output output);
  OutputStream(const OutputStream&) = delete;
  OutputStream& operator=(const OutputStream&) = delete;
  ~OutputStream();

  /// Adds each rank's bytes, in the order of the ranks. Rank 0 holds only a batch of the others'.
  void append(std::string_view bytes);

  /// False once the reader of standard output has had enough, as `head` does; the rest is dropped.
  /// Any other reader that leaves is an Error, since no shell would report it.
  bool is_read() const { return is_read_; }

 private:
  // Each returns 0 or an error code, on rank 0.
  int write(std::string_view bytes);
  int relay(std::string_view bytes);

  Communicator world_;
  Output output_;
  int descriptor_ = -1;
  bool is_read_ = true;
  bool ends_with_line_ = true;
};

}  // namespace skerry::detail
