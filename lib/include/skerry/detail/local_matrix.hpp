#pragma once

#include <memory>

#include "skerry/detail/pattern.hpp"
#include "skerry/detail/value_type.hpp"

namespace skerry::detail {

/// A block's arrays on an OpenCL device.
class DeviceCopy {
 public:
  virtual ~DeviceCopy() = default;
  /// Once, if the device has made the block. The two then share the host's memory.
  virtual Block<std::byte> bring() = 0;
  virtual void bring_values() = 0;
};

/// One rank's block of a matrix: on the host, on a device, or on both. Either side gets its copy
/// when it first asks, so one that only a device's kernels use never leaves that.
class LocalMatrix {
 public:
  struct Shape {
    Type type;
    Axis rows;
    Axis columns;
    std::size_t entries;
    std::size_t shards;
  };

  LocalMatrix(Type type, Block<std::byte> block)
      : shape_{type, block.pattern.rows, block.pattern.columns, block.pattern.entries(),
               block.pattern.shards.size()},
        host_(std::move(block)) {}
  /// One that a device has made, which calls `set_device_copy` next.
  explicit LocalMatrix(const Shape& shape) : shape_(shape), is_host_behind_(true) {}
  LocalMatrix(const LocalMatrix&) = delete;
  LocalMatrix& operator=(const LocalMatrix&) = delete;

  const Shape& shape() const { return shape_; }
  bool is_on_host() const { return !is_host_behind_; }

  /// Threads may call this at once only if it `is_on_host`.
  const Block<std::byte>& on_host() const {
    if (is_host_behind_) catch_up();
    return host_;
  }
  /// For the host to write. The device's copy goes.
  std::span<Buffer<std::byte>> values_to_change();

  /// Null if there is none. A kernel's caller holds it, which keeps it from leaving.
  const std::shared_ptr<DeviceCopy>& device_copy() const { return copy_; }
  void set_device_copy(std::shared_ptr<DeviceCopy> copy) const { copy_ = std::move(copy); }
  void values_changed_on_device() { is_host_behind_ = true; }
  void leave_device() const;

 private:
  void catch_up() const;

  Shape shape_;
  mutable Block<std::byte> host_{};
  mutable bool is_host_behind_ = false;
  mutable bool has_pattern_ = !is_host_behind_;
  mutable std::shared_ptr<DeviceCopy> copy_;  // Last, since it may use the host's memory.
};

using SharedBlock = std::shared_ptr<LocalMatrix>;

}  // namespace skerry::detail
