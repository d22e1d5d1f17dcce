// A product with a sparse vector is one iteration, whose active set is that vector.

#include "hybrid/dispatcher.hpp"
#include "hybrid/kernels.hpp"
#include "skerry/detail/product_kernels.hpp"

namespace skerry::detail::hybrid {
namespace {

class HybridSparseKernels final : public SparseKernels {
 public:
  HybridSparseKernels(Processors& processors, const TwoWayPanels& matrix, const SemiringCode& code,
                      std::size_t longest)
      : processors_(processors),
        entries_(static_cast<double>(matrix.entries())),
        longest_(static_cast<double>(longest)),
        value_bytes_(bytes_of(code.type)),
        kernels_{processors.cpu().sparse_kernels(matrix, code, longest),
                 processors.device().sparse_kernels(matrix, code, longest)} {}

  Direction multiply(const SparseArrays& x, bool transposed, SparseMask mask,
                     std::optional<Direction> direction) override {
    const auto count = static_cast<double>(x.count);
    const Work work{2 * count * (1 + entries_ / (longest_ + 1)), 0, 4};
    dispatcher_.pick(processors_.seconds_for(work, 8 * longest_),
                     processors_.seconds_to_hand_over(12 * count), [](Side) {});
    bring(x);
    bring(mask);
    return active().multiply(x, transposed, mask, direction);
  }

  void add(const SparseArrays& terms) override {
    bring(terms);
    active().add(terms);
  }

  void collect(SparseMask mask, SparseArrays& y) override {
    bring(mask);
    give_blank(dispatcher_.side(), y.places, y.values);
    active().collect(mask, y);
  }

 private:
  SparseKernels& active() const { return *kernels_[dispatcher_.side()]; }

  void bring(const SparseArrays& vector) const {
    give_part(dispatcher_.side(), vector.places, {0, vector.count});
    give_part(dispatcher_.side(), vector.values, {0, vector.count * value_bytes_});
  }

  void bring(SparseMask mask) const {
    if (dispatcher_.side() == Side::cpu) show_cpu(mask.flags);
  }

  Processors& processors_;
  double entries_;
  double longest_;
  std::size_t value_bytes_;
  Both<std::unique_ptr<SparseKernels>> kernels_;
  Dispatcher dispatcher_{processors_, false};
};

}  // namespace

std::unique_ptr<SparseKernels> make_sparse_kernels(Processors& processors,
                                                   const TwoWayPanels& matrix,
                                                   const SemiringCode& code, std::size_t longest) {
  return std::make_unique<HybridSparseKernels>(processors, matrix, code, longest);
}

}  // namespace skerry::detail::hybrid
