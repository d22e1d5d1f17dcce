#pragma once

#include <cstddef>

namespace skerry::detail {

/// Kernels that each strain one resource of a device, for the autotuner to time. They work on the
/// first `bytes` of an array of zeros, a power of two, and may run after their call returns.
class ProbeKernels {
 public:
  virtual ~ProbeKernels() = default;

  /// Reads all the bytes in order.
  virtual void stream(std::size_t bytes) = 0;
  /// Reads words at random on one thread or work-item, each chosen by the one before.
  virtual void chase(std::size_t bytes, std::size_t count) = 0;
  /// Reads words at random that do not depend on each other.
  virtual void gather(std::size_t bytes, std::size_t count) = 0;
  /// Updates such words atomically.
  virtual void update(std::size_t bytes, std::size_t count) = 0;
  /// Starts a thread team or a kernel that does nothing.
  virtual void launch() = 0;
};

}  // namespace skerry::detail
