#include <fmt/format.h>

#include "opencl/resident_panel.hpp"
#include "opencl/scan.hpp"
#include "skerry/detail/product_kernels.hpp"

namespace skerry::detail::opencl {
namespace {

// The entries for each work-item: on a GPU, as many as local memory can stage beside the counters.
std::size_t depth_for(const OpenClDevice& device, Type type) {
  constexpr std::size_t counters = 8 << 10;
  const std::size_t staged = std::max(bytes_of(type), sizeof(cl_uint2)) * device.group_size();
  const std::size_t room = std::max(device.local_memory(), 2 * counters) - counters;
  return std::min<std::size_t>(room / staged, device.info().gpu ? 16 : 4);
}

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

  static const char* item_of(std::size_t bytes) {
    return bytes == 1 ? "uchar" : bytes == 4 ? "uint" : bytes == 8 ? "uint2" : "uint4";
  }

  OpenClDevice& device_;
  const Panel& panel_;
  Type type_;
  ResidentPanel from_;
  cl_uint entries_ = panel_.rows().entries();
  cl_uint width_ = panel_.width;
  std::size_t depth_ = depth_for(device_, type_);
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
  static constexpr cl_uint digit_bits = 8;

  // The passes alternate between the result and a spare, so that the last writes the result.
  void sort(const Resident& starts, const Resident& columns, const Resident& values) override {
    const Memory* keys = from_.columns.get();
    std::pair from{rows_.get(), from_.values.get()};
    for (cl_uint pass = 0; pass < passes_ && entries_ > 0; ++pass) {
      const cl_uint shift = pass * bits_;
      const auto to = (passes_ - pass) % 2 == 1 ? std::pair{columns.get(), values.get()}
                                                : std::pair{spare_rows_.get(), spare_values_.get()};
      device_.launch(count_digits_, tiles_, keys, entries_, shift, mask_, shares_);
      scan_.run(shares_, share_count_);
      device_.launch(scatter_digits_, tiles_, keys, entries_, shift, mask_, shares_, from.first,
                     from.second, keys_[pass % 2], to.first, to.second);
      keys = keys_[pass % 2].get();
      from = to;
    }
    launch_over(device_, find_starts_, width_ + 1, keys, entries_, width_, starts);
  }

  cl_uint key_bits_ = static_cast<cl_uint>(std::bit_width(std::max(width_, 2U) - 1));
  cl_uint passes_ = divide_up(key_bits_, digit_bits);
  cl_uint bits_ = divide_up(key_bits_, passes_);
  cl_uint mask_ = (1U << bits_) - 1;
  std::size_t share_count_ = tiles_ << bits_;
  Kernel count_digits_ = device_.kernel(program_, "count_digits");
  Kernel scatter_digits_ = device_.kernel(program_, "scatter_digits");
  Kernel find_starts_ = device_.kernel(program_, "find_starts");
  Scan scan_{device_, share_count_};
  Resident shares_ = device_.allocate(share_count_ * sizeof(cl_uint));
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
