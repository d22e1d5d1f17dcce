#include <fmt/format.h>

#include "opencl/definitions.hpp"
#include "opencl/resident_panel.hpp"
#include "opencl/scan.hpp"
#include "skerry/detail/product_kernels.hpp"

namespace skerry::detail::opencl {
namespace {

constexpr std::size_t pull_lanes = 16;

class OpenClSparseKernels final : public SparseKernels {
 public:
  OpenClSparseKernels(OpenClDevice& device, const TwoWayPanels& matrix, const SemiringCode& code,
                      std::size_t longest)
      : device_(device), code_(code), entries_(matrix.entries()), longest_(longest) {
    for (const Panel& panel : matrix.by_row) by_row_.emplace_back(device, panel, code.type);
    for (const Panel& panel : matrix.by_column) by_column_.emplace_back(device, panel, code.type);
    launch_over(device_, clear_, longest, sums_, cl_uint{0}, to_uint(longest));
    scan_.zero(seen_, words_);
    scan_.zero(counts_, counts_.size());
  }

  Direction multiply(const SparseArrays& x, bool transposed, SparseMask mask,
                     std::optional<Direction> direction) override {
    const std::vector<ResidentPanel>& pushed = transposed ? by_row_ : by_column_;
    std::size_t terms = 0;
    if (!direction) {
      for (const ResidentPanel& panel : pushed) terms += count_terms(panel, x);
    }
    if (direction.value_or(2 * terms > entries_ ? Direction::pull : Direction::push) ==
        Direction::pull) {
      pull(transposed ? by_column_ : by_row_, x, mask);
      return Direction::pull;
    }
    for (const ResidentPanel& panel : pushed) {
      if (direction || pushed.size() > 1) terms = count_terms(panel, x);
      launch_over(device_, push_, terms, panel.arguments(), x.places, x.values, to_uint(x.count),
                  starts_, sums());
      most_found_ += terms;
    }
    return Direction::push;
  }

  void add(const SparseArrays& terms) override {
    launch_over(device_, add_entries_, terms.count, terms.places, terms.values,
                to_uint(terms.count), sums());
    most_found_ += terms.count;
  }

  void collect(SparseMask mask, SparseArrays& y) override {
    launch_over(device_, collect_, std::min(std::exchange(most_found_, 0), longest_), sums(),
                mask.flags, cl_uint{mask.complement}, y.places, y.values);
    y.count = counts_.read({1, 1}).front();
    scan_.zero(counts_, counts_.size());
  }

 private:
  // As SUMS_PARAMETERS takes them.
  std::tuple<const Resident&, const Resident&, const Resident&, const Array<cl_uint>&> sums()
      const {
    return {sums_, seen_, found_, counts_};
  }

  // Leaves where each entry's terms start.
  std::size_t count_terms(const ResidentPanel& panel, const SparseArrays& x) {
    launch_over(device_, measure_rows_, x.count + 1, panel.arguments(), x.places, to_uint(x.count),
                starts_);
    scan_.run(starts_, x.count + 1);
    return starts_.read({x.count, 1}).front();
  }

  void pull(const std::vector<ResidentPanel>& panels, const SparseArrays& x, SparseMask mask) {
    scan_.zero(present_, words_);
    launch_over(device_, spread_, x.count, x.places, x.values, to_uint(x.count), dense_, present_);
    for (const ResidentPanel& panel : panels) {
      launch_over(device_, pull_, panel.height * pull_lanes, panel.arguments(), dense_, present_,
                  mask.flags, cl_uint{mask.complement}, sums());
    }
    most_found_ = longest_;
  }

  OpenClDevice& device_;
  const SemiringCode& code_;
  std::size_t entries_;
  std::size_t longest_;
  std::size_t words_ = divide_up<std::size_t>(longest_, 32);
  std::size_t most_found_ = 0;
  cl::Program program_ =
      device_.build(definitions_of(code_, true),
                    {"values.cl", "semiring.cl", "atomic_add.cl", "sparse_products.cl"},
                    fmt::format("-DPULL_LANES={}", pull_lanes), device_.group_size());
  Kernel clear_ = device_.kernel(program_, "clear");
  Kernel measure_rows_ = device_.kernel(program_, "measure_rows");
  Kernel push_ = device_.kernel(program_, "push");
  Kernel add_entries_ = device_.kernel(program_, "add_entries");
  Kernel spread_ = device_.kernel(program_, "spread");
  Kernel pull_ = device_.kernel(program_, "pull");
  Kernel collect_ = device_.kernel(program_, "collect");
  std::vector<ResidentPanel> by_row_;
  std::vector<ResidentPanel> by_column_;
  Scan scan_{device_, longest_ + 1};
  Array<cl_uint> starts_{device_, longest_ + 1};
  Array<cl_uint> counts_{device_, 2};
  Resident sums_ = device_.allocate(longest_ * bytes_of(code_.type));
  Resident dense_ = device_.allocate(longest_ * bytes_of(code_.type));
  Resident found_ = device_.allocate(longest_ * sizeof(cl_uint));
  Resident seen_ = device_.allocate(words_ * sizeof(cl_uint));
  Resident present_ = device_.allocate(words_ * sizeof(cl_uint));
};

}  // namespace

std::unique_ptr<SparseKernels> OpenClDevice::sparse_kernels(const TwoWayPanels& matrix,
                                                            const SemiringCode& code,
                                                            std::size_t longest) {
  return std::make_unique<OpenClSparseKernels>(*this, matrix, code, longest);
}

}  // namespace skerry::detail::opencl
