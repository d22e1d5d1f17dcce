#pragma once

#include <array>

#include "opencl/resident_panel.hpp"
#include "opencl/scan.hpp"

namespace skerry::detail::opencl {

/// The rows of a product A·B on a device, sorted into bins by their terms, and the kernels that
/// each bin gets.
class BinnedRows {
 public:
  struct Mask {
    const ResidentPanel* panel = nullptr;
    bool complement = false;
  };

  BinnedRows(OpenClDevice& device, const SemiringCode& code);

  /// Comes before the others, and returns the rows' terms. The panels must stay.
  std::size_t survey(const ResidentPanel& a, const ResidentPanel& b, Extent rows);

  /// Leaves each row's entries in `lengths()`. With `starts`, it writes the columns of those that
  /// fit their room, from `base` on.
  void find(Mask mask, const Memory* starts, std::size_t base, const Memory* found);
  /// Sets values to the semiring's zero.
  void clear(const Memory& values, std::size_t count);
  void add(const Memory& offsets, const Memory& columns, const Memory& values);
  /// Leaves in `lengths()` how many of each row's terms fall on the mask.
  void count_terms(const ResidentPanel& mask);

  /// Sums up a number for each row, and leaves in `starts` the sum before each, modulo 2^32.
  std::size_t lay_out(const Resident& numbers, const Resident& starts);

  const Resident& lengths() const { return lengths_; }
  const Resident& surveys() const { return surveys_; }
  /// Of spgemm_bins.cl.
  Kernel kernel(const char* name) const { return device_.kernel(program_, name); }

 private:
  static constexpr std::size_t bin_count = 5;

  struct Totals {
    std::uint64_t terms;
    std::uint64_t sum;
    std::array<cl_uint, bin_count> listed;
  };

  struct Bin {
    Kernel find;
    Kernel count_terms;
    Kernel add;
  };

  template <class... Arguments>
  void launch(Kernel Bin::*kernel, const Arguments&... arguments);

  OpenClDevice& device_;
  cl::Program program_;
  Kernel survey_ = kernel("survey");
  Kernel sum_up_ = kernel("sum_up");
  Kernel clear_;
  std::vector<Bin> bins_;
  Array<Totals> totals_{device_, 1};
  std::size_t capacity_ = 0;
  std::optional<Scan> scan_;
  Resident surveys_;
  Resident lists_;
  Resident lengths_;

  const ResidentPanel* a_ = nullptr;
  const ResidentPanel* b_ = nullptr;
  Extent rows_;
  std::array<cl_uint, bin_count> listed_{};
};

}  // namespace skerry::detail::opencl
