#pragma once

#include <string>

#include "opencl/opencl_device.hpp"
#include "skerry/detail/arithmetic.hpp"
#include "skerry/detail/product_kernels.hpp"

// What the kernels for matrices and vectors share.
namespace skerry::detail::opencl {

/// The text that must come before values.cl and semiring.cl, and with `atomics` atomic_add.cl.
std::string definitions_of(const SemiringCode& code, bool atomics);
/// The same for values.cl and expression.cl.
std::string definitions_of(const ExpressionCode& code);

inline cl_uint to_uint(std::size_t number) {
  return static_cast<cl_uint>(number);
}

/// Queues a kernel with a work-item for each of `count` items, unless there are none.
template <class... Arguments>
void launch_over(OpenClDevice& device, Kernel& kernel, std::size_t count,
                 const Arguments&... arguments) {
  if (count > 0) device.launch(kernel, divide_up(count, kernel.group_size), arguments...);
}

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
  static constexpr const Bytes* no_array = nullptr;

  OpenClDevice& device_;
  std::size_t tile_ = depth * device_.group_size();
  std::vector<Resident> levels_;
  cl::Program program_;
  Kernel sum_tiles_ = device_.kernel(program_, "sum_tiles");
  Kernel scan_tiles_ = device_.kernel(program_, "scan_tiles");
  Kernel zero_ = device_.kernel(program_, "zero");
};

/// A panel's arrays on the device. The panel must outlive them.
struct ResidentPanel {
  /// It shares the entries of a `twin` whose panel has the same arrays.
  ResidentPanel(OpenClDevice& device, const Panel& panel, Type type,
                const ResidentPanel* twin = nullptr);

  /// As PANEL_PARAMETERS takes them.
  auto arguments() const {
    return std::tie(offsets, columns, values, first_row, height, first_column);
  }

  cl_uint first_row;
  cl_uint height;
  cl_uint first_column;
  Resident offsets;
  const LocalIndex* host_columns;
  std::shared_ptr<Memory> columns;
  std::shared_ptr<Memory> values;
};

}  // namespace skerry::detail::opencl
