#include <fmt/core.h>

#include "opencl/product_pass.hpp"

namespace skerry::detail::opencl {
namespace {

constexpr std::size_t join_lanes = 8;

class OpenClProduct final : public LocalProduct {
 public:
  OpenClProduct(OpenClDevice& device, const Submatrix& matrix, const ProductSetup& setup)
      : device_(device),
        code_(setup.code),
        threads_(setup.threads),
        width_(matrix.width),
        group_size_(setup.tuning.group_size ? to_size(*setup.tuning.group_size)
                                            : device.group_size()) {
    passes_.reserve(matrix.portions.size());
    for (const Portion& portion : matrix.portions)
      passes_.emplace_back(device, portion, setup, to_uint(group_size_));
    forward_ = kernels_for(false);
  }

  void load(BlockValues values) override {
    for (ProductPass& pass : passes_) {
      pass.values.reset();
      pass.laid.values.load(values, threads_);
      pass.values = device_.upload(pass.laid.values.bytes());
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
      const std::string options =
          fmt::format("-DStep={} -DJOIN_LANES={} -DRUN_DEPTH={} -DTILE_DEPTH={} -DBATCH=4",
                      pass.is_narrow ? "ushort" : "uint", join_lanes, run_depth, Tiles::depth);
      const std::string definitions = definitions_of(code_, transposed);
      const cl::Program program =
          transposed ? device_.build(definitions,
                                     {"values.cl", "semiring.cl", "atomic_add.cl", "products.cl"},
                                     options + " -DTRANSPOSED", group_size_)
                     : device_.build(definitions, {"values.cl", "semiring.cl", "products.cl"},
                                     options, group_size_);
      all.push_back({device_.kernel(program, pass.kernel), device_.kernel(program, "join"),
                     device_.kernel(program, "clear")});
    }
    return all;
  }

  void launch(Kernels& kernels, const ProductPass& pass, const Bytes& x, Bytes& y) {
    if (pass.groups == 0) return;
    device_.launch(kernels.product, pass.groups, x, y, pass.values, pass.partials, pass.first_row,
                   pass.height, pass.numbers, pass.arrays);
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
  return std::make_unique<OpenClProduct>(*this, matrix, setup);
}

}  // namespace skerry::detail::opencl
