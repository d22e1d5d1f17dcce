#include <fmt/format.h>

#include "opencl/definitions.hpp"
#include "opencl/part_kernels.hpp"
#include "opencl/product_pass.hpp"
#include "skerry/detail/parallel.hpp"
#include "skerry/detail/schedule/settings.hpp"

namespace skerry::detail::opencl {
namespace {

constexpr std::size_t join_lanes = 8;
constexpr std::size_t product_batch = 4;  // Entries that a work-item reads before it waits for any.

// Where rows reach all over an x that is a few times the device's cache, the variant `sliced` takes
// one range of the columns at a time.
std::vector<Extent> column_ranges(const Rows& rows, const ProductSetup& setup) {
  constexpr std::size_t cached = 16 << 20;
  constexpr std::size_t least_length = 4;
  if (setup.variant != ProductVariant::sliced) return {{0, rows.width}};
  const std::size_t reach = cached / bytes_of(setup.code.type);
  std::size_t sampled = 0;
  std::size_t far = 0;
  for (std::size_t row = 0; row < rows.height(); row += 997) {
    for (const LocalIndex column : rows.row(row))
      far += column - rows.row(row).front() > reach ? 1U : 0U;
    sampled += rows.length(row);
  }
  const std::size_t most = rows.entries() / (rows.height() + 1) / least_length + 1;
  const auto count = static_cast<int>(
      4 * far > sampled ? std::min(divide_up<std::size_t>(rows.width, reach), most) : 1);
  std::vector<Extent> ranges;
  for (int i = 0; i < count; ++i) {
    const LocalIndex first = share_start(rows.width, i, count);
    ranges.push_back({first, share_start(rows.width, i + 1, count) - first});
  }
  return ranges;
}

class OpenClProduct final : public LocalProduct {
 public:
  OpenClProduct(OpenClDevice& device, const Submatrix& matrix, const ProductSetup& setup)
      : device_(device),
        code_(setup.code),
        threads_(setup.threads),
        width_(matrix.width),
        group_size_(device.group_size(setup.tuning)) {
    for (const Portion& portion : matrix.portions) {
      const std::vector<Extent> ranges = column_ranges(portion.rows(), setup);
      if (ranges.size() == 1) {
        passes_.emplace_back(device, portion, setup, to_uint(group_size_));
        continue;
      }
      std::vector<Portion> parts(ranges.size());
      parallel_tasks(threads_, parts.size(), [&](std::size_t i) {
        parts[i] = trimmed(portion, {0, portion.rows().height()}, {0, portion.width},
                           [&](LocalIndex) { return ranges[i]; });
      });
      for (const Portion& part : parts)
        passes_.emplace_back(device, part, setup, to_uint(group_size_)).adds =
            &part != parts.data();
    }
    forward_ = kernels_for(false);
  }

  void load(BlockValues values) override {
    for (ProductPass& pass : passes_) {
      pass.values.reset();
      LaidValues& laid = pass.laid.values;
      // A device that shares the host's memory would see the block's values change.
      const std::byte* own = device_.info().unified_memory ? nullptr : laid.in_place(values);
      if (own == nullptr) laid.load(values, threads_);
      pass.values = device_.upload(own != nullptr ? own : laid.bytes().data(), laid.bytes().size());
    }
  }

  void prepare_transposed() override { transposed_ = kernels_for(true); }

  void multiply(const Bytes& x, Bytes& y) override {
    for (std::size_t i = 0; i < passes_.size(); ++i) {
      const ProductPass& pass = passes_[i];
      Kernels& kernels = forward_[i];
      if (pass.skips_rows)
        launch_over(device_, kernels.clear, pass.height, y, pass.first_row, pass.height);
      launch(kernels, pass, x, y);
      const std::size_t joins = pass.joins.size() / 3;
      launch_over(device_, kernels.join, joins * join_lanes, y, pass.partials, pass.resident_joins,
                  to_uint(joins));
    }
  }

  void multiply_transposed(const Bytes& x, Bytes& y) override {
    launch_over(device_, transposed_.front().clear, width_, y, cl_uint{0}, width_);
    for (std::size_t i = 0; i < passes_.size(); ++i) launch(transposed_[i], passes_[i], x, y);
  }

 private:
  struct Kernels {
    Kernel product;
    Kernel join;
    Kernel clear;
  };

  std::vector<Kernels> kernels_for(bool transposed) const {
    std::vector<Kernels> all;
    for (const ProductPass& pass : passes_) {
      const std::string options = fmt::format(
          "-DStep={} -DJOIN_LANES={} -DRUN_DEPTH={} -DTILE_DEPTH={} -DBATCH={}",
          pass.is_narrow ? "ushort" : "uint", join_lanes, run_depth, Tiles::depth, product_batch);
      const std::string definitions = definitions_of(code_, transposed);
      const cl::Program program =
          transposed
              ? device_.build(
                    definitions,
                    {"values.cl", "semiring.cl", "atomic_add.cl", "once.cl", "products.cl"},
                    options + " -DTRANSPOSED", group_size_)
              : device_.build(definitions, {"values.cl", "semiring.cl", "once.cl", "products.cl"},
                              options, group_size_);
      all.push_back({device_.kernel(program, pass.kernel), device_.kernel(program, "join"),
                     device_.kernel(program, "clear")});
    }
    return all;
  }

  void launch(Kernels& kernels, const ProductPass& pass, const Bytes& x, Bytes& y) {
    if (pass.groups == 0) return;
    device_.launch(kernels.product, pass.groups, x, y, pass.values, pass.partials, pass.first_row,
                   pass.height, cl_uint{pass.adds}, pass.numbers, pass.arrays);
  }

  OpenClDevice& device_;
  const SemiringCode& code_;
  int threads_;
  cl_uint width_;
  std::size_t group_size_;
  std::vector<ProductPass> passes_;
  std::vector<Kernels> forward_;
  std::vector<Kernels> transposed_;
};

}  // namespace

std::unique_ptr<LocalProduct> OpenClDevice::product(const Submatrix& matrix,
                                                    const ProductSetup& setup) {
  if (!is_scheduled(setup.tuning)) return std::make_unique<OpenClProduct>(*this, matrix, setup);
  return make_scheduled_product(*this, matrix, setup, [&](const auto& portion, const auto& parts) {
    return make_part_kernels(*this, portion, parts, setup);
  });
}

}  // namespace skerry::detail::opencl
