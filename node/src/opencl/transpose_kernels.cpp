#include <fmt/format.h>

#include "opencl/radix_sort.hpp"
#include "opencl/resident_panel.hpp"
#include "skerry/detail/product_kernels.hpp"

namespace skerry::detail::opencl {
namespace {

// What both variants have: the panel, a row for each of its entries, and the result.
class Transposition : public TransposeKernels {
 public:
  Transposition(OpenClDevice& device, const Panel& panel, Type type)
      : device_(device), panel_(panel), type_(type), from_(device, panel, type) {}

  // The result is the host's own memory where that is unified, so the next run needs another.
  Panel take() final {
    Result& result = result_.value();
    result.starts->bring((width_ + std::size_t{1}) * sizeof(cl_uint));
    result.columns->bring(entries_ * sizeof(cl_uint));
    result.values->bring(entries_ * bytes_of(type_));
    Panel panel = std::move(result.panel);
    result_.reset();
    return panel;
  }

  void run() final {
    if (!result_) result_.emplace(device_, panel_.room_for_transpose(type_));
    if (entries_ > 0)
      device_.launch(label_entries_, tiles_, from_.offsets, from_.height, entries_, rows_);
    sort(result_->starts, result_->columns, result_->values);
  }

 protected:
  static constexpr cl_uint short_column = 128;

  virtual void sort(const Resident& starts, const Resident& columns, const Resident& values) = 0;

  Resident room_for_numbers() { return device_.allocate(entries_ * sizeof(cl_uint)); }

  struct Result {
    Result(OpenClDevice& device, Panel room)
        : panel(std::move(room)),
          starts(device.result_in(panel.offsets)),
          columns(device.result_in(panel.own_columns)),
          values(device.result_in(panel.own_values)) {}

    Panel panel;
    Resident starts;
    Resident columns;
    Resident values;
  };

  OpenClDevice& device_;
  const Panel& panel_;
  Type type_;
  ResidentPanel from_;
  cl_uint entries_ = panel_.rows().entries();
  cl_uint width_ = panel_.width;
  std::size_t depth_ = device_.info().gpu ? 16 : 4;  // Entries that a work-item labels.
  std::size_t tiles_ = divide_up<std::size_t>(entries_, depth_* device_.group_size());
  cl::Program program_ =
      device_.build({"transpose.cl"}, fmt::format("-DItem={} -DDEPTH={} -DSHORT={}",
                                                  item_of(bytes_of(type_)), depth_, short_column));
  Kernel label_entries_ = device_.kernel(program_, "label_entries");
  Resident rows_ = room_for_numbers();
  std::optional<Result> result_;
};

class ByAtomics final : public Transposition {
 public:
  using Transposition::Transposition;

 private:
  void sort(const Resident& starts, const Resident& columns, const Resident& values) override {
    const Resident& ranks = columns;  // Which are not written until the end.
    scan_.zero(starts, width_ + 1);
    scan_.zero(long_count_, 1);
    launch_over(device_, count_columns_, entries_, from_.columns, entries_, starts, ranks);
    scan_.run(starts, width_ + 1);
    launch_over(device_, scatter_numbers_, entries_, from_.columns, entries_, starts, ranks,
                numbers_);
    launch_over(device_, list_long_columns_, width_, starts, width_, long_columns_, long_count_);
    device_.launch(sort_long_columns_, device_.resident_groups(), starts, long_columns_,
                   long_count_, numbers_);
    launch_over(device_, move_entries_, entries_, numbers_, entries_, starts, from_.columns, rows_,
                from_.values, columns, values);
  }

  Kernel count_columns_ = device_.kernel(program_, "count_columns");
  Kernel scatter_numbers_ = device_.kernel(program_, "scatter_numbers");
  Kernel list_long_columns_ = device_.kernel(program_, "list_long_columns");
  Kernel sort_long_columns_ = device_.kernel(program_, "sort_long_columns");
  Kernel move_entries_ = device_.kernel(program_, "move_entries");
  Scan scan_{device_, width_ + std::size_t{1}};
  Resident numbers_ = room_for_numbers();
  Resident long_columns_ = device_.allocate(entries_ / short_column * sizeof(cl_uint));
  Resident long_count_ = device_.allocate(sizeof(cl_uint));
};

class ByScan final : public Transposition {
 public:
  using Transposition::Transposition;

 private:
  // The passes alternate between the result and a spare, so that the last writes the result.
  void sort(const Resident& starts, const Resident& columns, const Resident& values) override {
    const LocalIndex greatest = std::max(width_, 1U) - 1;
    const cl_uint passes = RadixSort::passes_for(greatest);
    RadixSort::Arrays from{from_.columns.get(), rows_.get(), from_.values.get()};
    for (cl_uint pass = 0; pass < passes; ++pass) {
      const bool is_result = (passes - pass) % 2 == 1;
      const RadixSort::Arrays to{keys_[pass % 2].get(), (is_result ? columns : spare_rows_).get(),
                                 (is_result ? values : spare_values_).get()};
      radix_.pass(pass, greatest, std::exchange(from, to), to);
    }
    launch_over(device_, find_starts_, width_ + 1, from.keys, entries_, width_, starts);
  }

  RadixSort radix_{device_, entries_, bytes_of(type_)};
  Kernel find_starts_ = device_.kernel(program_, "find_starts");
  std::array<Resident, 2> keys_{room_for_numbers(), room_for_numbers()};
  const Resident spare_rows_ = room_for_numbers();
  const Resident spare_values_ = device_.allocate(entries_ * bytes_of(type_));
};

}  // namespace

std::unique_ptr<TransposeKernels> OpenClDevice::transpose_kernels(const Panel& panel, Type type,
                                                                  TransposeVariant variant) {
  if (variant == TransposeVariant::atomic) return std::make_unique<ByAtomics>(*this, panel, type);
  return std::make_unique<ByScan>(*this, panel, type);
}

}  // namespace skerry::detail::opencl
