#pragma once

#include "opencl/scan.hpp"

namespace skerry::detail::opencl {

/// The OpenCL type that moves a value of this size.
const char* item_of(std::size_t value_bytes);

/// A stable sort of entries by 32-bit keys. Each has a companion of that size, and may have a
/// value.
class RadixSort {
 public:
  struct Arrays {
    const Memory* keys;
    const Memory* companions;
    const Memory* values;
  };

  RadixSort(OpenClDevice& device, std::size_t entries, std::size_t value_bytes);

  /// For keys up to `greatest`.
  static cl_uint passes_for(LocalIndex greatest);

  /// Queues one of those passes, of which each must read what the one before has written.
  void pass(cl_uint number, LocalIndex greatest, const Arrays& from, const Arrays& to);

 private:
  static constexpr cl_uint digit_bits = 8;

  OpenClDevice& device_;
  cl_uint entries_;
  std::size_t depth_;
  std::size_t tiles_ = divide_up<std::size_t>(entries_, depth_* device_.group_size());
  cl::Program program_;
  Kernel count_digits_ = device_.kernel(program_, "count_digits");
  Kernel scatter_digits_ = device_.kernel(program_, "scatter_digits");
  Scan scan_{device_, tiles_ << digit_bits};
  Resident shares_ = device_.allocate((tiles_ << digit_bits) * sizeof(cl_uint));
};

}  // namespace skerry::detail::opencl
