#pragma once

#include "opencl/opencl_device.hpp"
#include "skerry/detail/matrix_kernels.hpp"

namespace skerry::detail::opencl {

/// A SideArray with its numbers on the device. Both must outlive it.
class ResidentSide {
 public:
  template <class Items>
  ResidentSide(OpenClDevice& device, SideArray<Items> side) : items_(side.items) {
    if (side.numbers == nullptr) return;
    members_ = device.upload(side.numbers->members());
    before_ = device.upload(side.numbers->before());
  }

  /// As SIDE_PARAMETERS takes them.
  auto arguments() const { return std::tie(items_, members_, before_); }

 private:
  const Bytes* items_;
  Resident members_;
  Resident before_;
};

}  // namespace skerry::detail::opencl
