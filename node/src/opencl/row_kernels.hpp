#pragma once

#include <map>

#include "opencl/opencl_device.hpp"
#include "skerry/detail/operators/row_calls.hpp"

namespace skerry::detail::opencl {

/// The kernels of row_calls.hpp. One launch takes the short rows and lists the long ones for
/// others.
class RowKernels {
 public:
  struct Kernels {
    Kernel fill;
    Kernel short_rows;
    Kernel long_rows;
  };

  explicit RowKernels(OpenClDevice& device) : device_(device) {}

  Kernels& prepare(const KeyCall& call);
  Kernels& prepare(const TriangleCall& call);
  void run(const KeyCall& call);
  void run(const TriangleCall& call);

 private:
  void start_lists(Kernels& kernels, std::size_t items);
  /// Returns how many slots there are.
  std::size_t make_tables(Kernels& kernels, const KeyCall& call);

  OpenClDevice& device_;
  std::map<std::string, Kernels> kernels_;
  Resident listed_;
  Resident list_lengths_;
  Resident tables_;  // All free between calls.
};

}  // namespace skerry::detail::opencl
