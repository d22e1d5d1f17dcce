#include "opencl/binned_rows.hpp"
#include "opencl/definitions.hpp"

#include <fmt/format.h>

namespace skerry::detail::opencl {
namespace {

constexpr std::size_t short_row = 32;
constexpr std::size_t small_words = 1024;
constexpr std::size_t large_words = 4096;  // With its list, within the 32 KB that OpenCL promises.

struct Method {
  const char* find;
  const char* add;
  std::size_t words;
};

// In the order of the bins in spgemm_bins.cl. Only the first has a work-item for each row.
constexpr std::array<Method, 5> methods{{{"find_by_sorting", "add_short_rows", small_words},
                                         {"find_by_bitmap", "add_rows", small_words},
                                         {"find_by_hashing", "add_rows", small_words},
                                         {"find_by_hashing", "add_rows", large_words},
                                         {"find_by_bitmap", "add_rows", large_words}}};

}  // namespace

BinnedRows::BinnedRows(OpenClDevice& device, const SemiringCode& code)
    : device_(device),
      program_(device.build({"spgemm_bins.cl"},
                            fmt::format("-DSHORT={} -DSMALL_WORDS={} -DLARGE_WORDS={}", short_row,
                                        small_words, large_words))) {
  for (const Method& method : methods) {
    // Only a GPU runs more groups at once if they are smaller.
    const bool is_small = method.words == small_words && device.info().gpu;
    const std::size_t group = std::min<std::size_t>(is_small ? 64 : 256, device.group_size());
    const std::string options =
        fmt::format("-DSHORT={} -DWORDS={}", short_row, is_small ? small_words : large_words);
    const cl::Program finding =
        device.build("", {"spgemm_rows.cl", "spgemm_find.cl"}, options, group);
    const cl::Program adding = device.build(
        definitions_of(code, true),
        {"values.cl", "semiring.cl", "atomic_add.cl", "spgemm_rows.cl", "spgemm_add.cl"}, options,
        group);
    bins_.push_back({device.kernel(finding, method.find), device.kernel(finding, "count_terms"),
                     device.kernel(adding, method.add)});
    clear_ = device.kernel(adding, "clear");
  }
}

std::size_t BinnedRows::survey(const ResidentPanel& a, const ResidentPanel& b, Extent rows) {
  if (rows.count >= capacity_) {
    capacity_ = 0;
    surveys_ = device_.allocate(rows.count * sizeof(cl_uint4));
    lists_ = device_.allocate(rows.count * bin_count * sizeof(cl_uint));
    lengths_ = device_.allocate(rows.count * sizeof(cl_uint));
    scan_.emplace(device_, rows.count + 1);
    capacity_ = rows.count + 1;
  }
  a_ = &a;
  b_ = &b;
  rows_ = rows;
  scan_->zero(totals_, sizeof(Totals) / sizeof(cl_uint));
  launch_over(device_, survey_, rows.count, a.offsets, a.columns, b.offsets, b.columns,
              to_uint(rows.offset), to_uint(rows.count), surveys_, lists_, lengths_, totals_);
  const Totals totals = totals_.read({0, 1}).front();
  listed_ = totals.listed;
  return totals.terms;
}

// The long rows go first.
template <class... Arguments>
void BinnedRows::launch(Kernel Bin::*kernel, const Arguments&... arguments) {
  for (std::size_t bin = bin_count; bin-- > 0;) {
    Kernel& chosen = bins_[bin].*kernel;
    const bool by_item = bin == 0 && kernel != &Bin::count_terms;
    launch_over(device_, chosen, listed_[bin] * (by_item ? 1 : chosen.group_size), a_->offsets,
                a_->columns, b_->offsets, b_->columns, to_uint(rows_.offset), surveys_, lists_,
                to_uint(bin * rows_.count), listed_[bin], arguments...);
  }
}

void BinnedRows::find(Mask mask, const Memory* starts, std::size_t base, const Memory* found) {
  const bool masked = mask.panel != nullptr;
  launch(&Bin::find, masked ? mask.panel->offsets.get() : nullptr,
         masked ? mask.panel->columns.get() : nullptr, cl_uint{mask.complement}, lengths_, starts,
         to_uint(base), found);
}

void BinnedRows::clear(const Memory& values, std::size_t count) {
  launch_over(device_, clear_, count, &values, cl_uint{0}, to_uint(count));
}

void BinnedRows::add(const Memory& offsets, const Memory& columns, const Memory& values) {
  launch(&Bin::add, a_->values, b_->values, &offsets, &columns, &values);
}

void BinnedRows::count_terms(const ResidentPanel& mask) {
  launch(&Bin::count_terms, mask.offsets, mask.columns, lengths_);
}

std::size_t BinnedRows::lay_out(const Resident& numbers, const Resident& starts) {
  Scan& scan = scan_.value();
  scan.zero(totals_, sizeof(Totals) / sizeof(cl_uint));
  launch_over(device_, sum_up_, rows_.count + 1, numbers, to_uint(rows_.count), starts, totals_);
  scan.run(starts, rows_.count + 1);
  return totals_.read({0, 1}).front().sum;
}

}  // namespace skerry::detail::opencl
