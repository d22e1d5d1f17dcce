#include <fmt/format.h>

#include "opencl/radix_sort.hpp"
#include "opencl/whole_kernels.hpp"

namespace skerry::detail::opencl {
namespace {

// One run of either variant, which starts with a row for each entry.
class Transposition {
 public:
  Transposition(OpenClDevice& device, const ResidentPanel& from, cl_uint entries, cl_uint width,
                Type type)
      : device_(device), from_(from), entries_(entries), width_(width), bytes_(bytes_of(type)) {}

  Strip run(TransposeVariant variant) {
    Strip result(device_, {from_.first_column, width_}, from_.height);
    result.panel.first_column = from_.first_row;
    result.make_room(device_, entries_, bytes_);
    launch("label_entries", divide_up<std::size_t>(entries_, depth_), from_.offsets, from_.height,
           entries_, rows_);
    variant == TransposeVariant::atomic ? by_atomics(result.arrays) : by_scan(result.arrays);
    return result;
  }

 private:
  static constexpr cl_uint short_column = 128;

  void by_atomics(const ResidentPanel& to) {
    Scan scan(device_, width_ + std::size_t{1});
    const Resident numbers = room_for_numbers();
    const Resident long_columns = device_.allocate(entries_ / short_column * sizeof(cl_uint));
    const Resident long_count = device_.allocate(sizeof(cl_uint));
    const auto& ranks = to.columns;  // Which are not written until the end.
    scan.zero(to.offsets, width_ + 1);
    scan.zero(long_count, 1);
    launch("count_columns", entries_, from_.columns, entries_, to.offsets, ranks);
    scan.run(to.offsets, width_ + 1);
    launch("scatter_numbers", entries_, from_.columns, entries_, to.offsets, ranks, numbers);
    launch("list_long_columns", width_, to.offsets, width_, long_columns, long_count);
    launch("sort_long_columns", device_.resident_groups() * device_.group_size(), to.offsets,
           long_columns, long_count, numbers);
    launch("move_entries", entries_, numbers, entries_, to.offsets, from_.columns, rows_,
           from_.values, to.columns, to.values);
  }

  // The passes alternate between the result and a spare, so that the last writes the result.
  void by_scan(const ResidentPanel& result) {
    RadixSort radix(device_, entries_, bytes_);
    const std::array<Resident, 2> keys{room_for_numbers(), room_for_numbers()};
    const Resident spare_rows = room_for_numbers();
    const Resident spare_values = device_.allocate(entries_ * bytes_);
    const LocalIndex greatest = std::max(width_, 1U) - 1;
    const cl_uint passes = RadixSort::passes_for(greatest);
    RadixSort::Arrays from{from_.columns.get(), rows_.get(), from_.values.get()};
    for (cl_uint pass = 0; pass < passes; ++pass) {
      const bool is_result = (passes - pass) % 2 == 1;
      const RadixSort::Arrays to{keys[pass % 2].get(),
                                 is_result ? result.columns.get() : spare_rows.get(),
                                 is_result ? result.values.get() : spare_values.get()};
      radix.pass(pass, greatest, std::exchange(from, to), to);
    }
    launch("find_starts", width_ + 1, from.keys, entries_, width_, result.offsets);
  }

  template <class... Arguments>
  void launch(const char* name, std::size_t count, const Arguments&... arguments) {
    Kernel kernel = device_.kernel(program_, name);
    launch_over(device_, kernel, count, arguments...);
  }

  Resident room_for_numbers() { return device_.allocate(entries_ * sizeof(cl_uint)); }

  OpenClDevice& device_;
  const ResidentPanel& from_;
  cl_uint entries_;
  cl_uint width_;
  std::size_t bytes_;
  std::size_t depth_ = device_.info().gpu ? 16 : 4;  // Entries that a work-item labels.
  cl::Program program_ = device_.build(
      {"transpose.cl"},
      fmt::format("-DItem={} -DDEPTH={} -DSHORT={}", item_of(bytes_), depth_, short_column));
  Resident rows_ = room_for_numbers();
};

class PanelTransposition final : public TransposeKernels {
 public:
  PanelTransposition(OpenClDevice& device, const Panel& panel, Type type, TransposeVariant variant)
      : device_(device), panel_(panel), type_(type), variant_(variant), from_(device, panel, type) {
    Transposition(device_, from_, 0, 0, type_).run(variant_);  // Which compiles the kernels.
  }

  void run() override {
    result_.reset();
    result_.emplace(
        Transposition(device_, from_, panel_.rows().entries(), panel_.width, type_).run(variant_));
  }

  Panel take() override {
    result_.value().bring();
    Panel panel = std::move(result_->panel);
    result_.reset();
    return panel;
  }

 private:
  OpenClDevice& device_;
  const Panel& panel_;
  Type type_;
  TransposeVariant variant_;
  ResidentPanel from_;
  std::optional<Strip> result_;
};

}  // namespace

std::unique_ptr<TransposeKernels> OpenClDevice::transpose_kernels(const Panel& panel, Type type,
                                                                  TransposeVariant variant) {
  return std::make_unique<PanelTransposition>(*this, panel, type, variant);
}

SharedBlock OpenClWholeKernels::transpose(const LocalMatrix& a, TransposeVariant variant) {
  const auto held = ResidentMatrix::of(device_, a);
  const Strip& whole = held->strips().front();
  const LocalMatrix::Shape& shape = a.shape();
  std::vector<Strip> made;
  made.push_back(
      Transposition(device_, whole.arrays, whole.entries, shape.columns.size(), shape.type)
          .run(variant));
  return ResidentMatrix::adopt(device_, shape.type, shape.columns, shape.rows, std::move(made));
}

}  // namespace skerry::detail::opencl
