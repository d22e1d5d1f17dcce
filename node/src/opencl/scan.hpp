#pragma once

#include <vector>

#include "opencl/opencl_device.hpp"

namespace skerry::detail::opencl {

/// Exclusive prefix sums of 32-bit numbers, in place.
class Scan {
 public:
  Scan(OpenClDevice& device, std::size_t most);

  template <class Numbers>
  void run(const Numbers& numbers, std::size_t count, std::size_t level = 0) {
    const std::size_t tiles = divide_up(count, tile_);
    if (tiles <= 1) return device_.launch(scan_tiles_, 1, numbers, to_uint(count), no_array);
    device_.launch(sum_tiles_, tiles, numbers, to_uint(count), levels_[level]);
    run(levels_[level], tiles, level + 1);
    device_.launch(scan_tiles_, tiles, numbers, to_uint(count), levels_[level]);
  }

  template <class Numbers>
  void zero(const Numbers& numbers, std::size_t count) {
    launch_over(device_, zero_, count, numbers, to_uint(count));
  }

 private:
  static constexpr std::size_t depth = 8;
  static constexpr const Array<std::byte>* no_array = nullptr;

  OpenClDevice& device_;
  std::size_t tile_ = depth * device_.group_size();
  std::vector<Resident> levels_;
  cl::Program program_;
  Kernel sum_tiles_ = device_.kernel(program_, "sum_tiles");
  Kernel scan_tiles_ = device_.kernel(program_, "scan_tiles");
  Kernel zero_ = device_.kernel(program_, "zero");
};

}  // namespace skerry::detail::opencl
