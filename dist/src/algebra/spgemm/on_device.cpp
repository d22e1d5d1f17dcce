#include "algebra/spgemm/on_device.hpp"

#include "skerry/detail/matrix_kernels.hpp"

namespace skerry::detail {
namespace {

class ProductOnDevice final : public GridProduct {
 public:
  ProductOnDevice(Factors factors, const SpgemmSetup& setup, double expected)
      : factors_(std::move(factors)), setup_(setup), expected_(expected) {
    grid_.world().together([&] {
      grid_.device().spgemm_kernels(setup_);  // Which compiles them.
      kernels_.load(blocks_.a);
      kernels_.load(blocks_.b);
    });
  }

  std::size_t run(std::size_t room) override {
    result_.reset();
    return grid_.world().together([&] {
      const Trace::Span span(grid_.context().trace(), "multiply", Trace::Activity::compute);
      auto [block, terms] =
          kernels_.multiply(setup_, blocks_,
                            {.rows = {},
                             .complement = factors_.complement,
                             .expected = to_size(expected_),
                             .room = std::min(room, free_entries_on(grid_, setup_.code.type)),
                             .panel_limit = panel_limit_for(*factors_.a, *factors_.b)});
      result_ = std::move(block);
      return terms;
    });
  }

  MatrixData take() override {
    MatrixData result = shell_of_product(factors_);
    result.set_block(std::move(result_));
    return result;
  }

  void refill(MatrixData& result) override {
    ++result.version;
    grid_.world().together([&] { kernels_.refill(setup_, blocks_, *result.local); });
  }

 private:
  Factors factors_;
  const Grid& grid_ = factors_.a->grid();
  WholeKernels& kernels_ = *grid_.device().whole_kernels();
  BlockFactors blocks_{*factors_.a->local, *factors_.b->local,
                       factors_.mask ? factors_.mask->local.get() : nullptr};
  SpgemmSetup setup_;
  double expected_;
  SharedBlock result_;
};

}  // namespace

bool stays_on_device(const Factors& factors) {
  const std::size_t limit = panel_limit_for(*factors.a, *factors.b);
  return factors.a->options.values && factors.b->options.values &&
         factors.a->is_whole_on_device(limit) && factors.b->is_whole_on_device(limit) &&
         (!factors.mask || factors.mask->is_whole_on_device(limit));
}

std::unique_ptr<GridProduct> product_on_device(Factors factors, const SpgemmSetup& setup,
                                               double expected) {
  return std::make_unique<ProductOnDevice>(std::move(factors), setup, expected);
}

}  // namespace skerry::detail
