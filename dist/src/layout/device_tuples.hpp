#pragma once

#include "skerry/detail/device.hpp"
#include "skerry/detail/tuple_kernels.hpp"
#include "skerry/entries.hpp"
#include "skerry/grid.hpp"

namespace skerry::detail {

/// A single rank's tuples on its device, for as long as that has room for what is asked of it.
/// After that, and where the device is not to be used, every call leaves its work to the host.
class DeviceTuples {
 public:
  DeviceTuples() = default;
  /// `entries` must outlive it, and not change.
  DeviceTuples(const Grid& grid, const Entries& entries);

  /// Whether a grid's device can work on so many tuples, whose indices lie below `size`.
  static bool can_take(const Grid& grid, std::size_t tuples, Index size);
  /// Whether it would also build from them sooner than the host.
  static bool builds_sooner(const Grid& grid, std::size_t tuples, Index size);

  /// Returns what `work(kernels)` does, if the device has done it.
  template <class Work, class Result = std::invoke_result_t<Work, TupleKernels&>>
  std::optional<Result> attempt(Work&& work) {
    std::optional<Result> result;
    if (kernels_ && !device_->attempt([&] { result.emplace(work(*kernels_)); })) give_up();
    return result;
  }

  void give_up() { kernels_.reset(); }

 private:
  Device* device_ = nullptr;
  std::unique_ptr<TupleKernels> kernels_;
};

}  // namespace skerry::detail
