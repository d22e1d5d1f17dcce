#pragma once

#include "opencl/opencl_device.hpp"
#include "skerry/detail/pattern.hpp"
#include "skerry/detail/product_kernels.hpp"

namespace skerry::detail::opencl {

/// The entries of y that get too many terms for a float's atomic sum, with the remainders that
/// hub_sums.cl keeps for them.
class HubSums {
 public:
  /// None.
  HubSums() = default;
  /// `terms` has a count for each entry of y, and the program has hub_sums.cl, over floats.
  HubSums(OpenClDevice& device, const cl::Program& program, std::span<const LocalIndex> terms);

  /// As HUB_PARAMETERS takes them.
  auto arguments() const { return std::tie(members_, before_, remainders_); }

  /// Moves the remainders to y, once it has all its terms.
  void settle(OpenClDevice& device, Bytes& y);

 private:
  IndexSet hubs_;
  Buffer<LocalIndex> list_;
  Kernel settle_{};
  Resident members_;
  Resident before_;
  Resident resident_list_;
  Resident remainders_;
};

}  // namespace skerry::detail::opencl
