// Element-wise kernels are too light to repay a move, so each runs where its largest operands are.

#include <set>

#include "hybrid/kernels.hpp"
#include "skerry/detail/product_kernels.hpp"

namespace skerry::detail::hybrid {
namespace {

template <class T>
bool is_on_cpu(const Array<T>* array) {
  return array == nullptr || memory_of(*array).is_on_cpu();
}

class HybridVectorKernels final : public VectorKernels {
 public:
  explicit HybridVectorKernels(Processors& processors)
      : cpu_(processors.cpu().vector_kernels()), device_(processors.device().vector_kernels()) {}

  // The ranks prepare together, so it must not count that this one's split has done so alone.
  bool is_prepared(const void* code) const override { return prepared_.contains(code); }
  void forget(const void* code) override { prepared_.erase(code); }
  void prepare(const SemiringCode& code) override { prepare_both(code); }
  void prepare(const ExpressionCode& code) override { prepare_both(code); }

  void copy(const Array<LocalIndex>& from, std::size_t count, Array<LocalIndex>& to) override {
    kernels_for(is_on_cpu(&from), std::tuple(&from), to).copy(from, count, to);
  }

  void gather(const SemiringCode& code, const Bytes& from, const Array<LocalIndex>& places,
              Extent items, Bytes& to) override {
    kernels_for(is_on_cpu(&from), std::tuple(&places), to).gather(code, from, places, items, to);
  }

  void scatter(const SemiringCode& code, const Bytes& from, const Array<LocalIndex>& places,
               Extent items, bool adds, Bytes& to) override {
    kernels_for(is_on_cpu(&to), std::tuple(&from, &places), to)
        .scatter(code, from, places, items, adds, to);
  }

  void blend(const SemiringCode& code, const Blend& how, const Bytes& x, const Bytes* mask,
             Bytes& y) override {
    kernels_for(is_on_cpu(&x), std::tuple(mask), y).blend(code, how, x, mask, y);
  }

  Scalar reduce(const SemiringCode& code, const Operands& in) override {
    return kernels_for(in).reduce(code, in);
  }

  double bound_sizes(const SemiringCode& code, const Bytes& a, std::size_t count) override {
    return (is_on_cpu(&a) ? cpu_ : device_).bound_sizes(code, a, count);
  }

  void evaluate(const ExpressionCode& code, const Operands& in, Scalar s, Bytes& out) override {
    kernels_for(in, out).evaluate(code, in, s, out);
  }

  void select(const ExpressionCode& code, const Operands& in, Scalar s,
              SparseArrays& out) override {
    kernels_for(in, out.places, out.values).select(code, in, s, out);
  }

 private:
  template <class Code>
  void prepare_both(const Code& code) {
    for (VectorKernels* kernels : {&cpu_, &device_}) {
      if (!kernels->is_prepared(&code)) kernels->prepare(code);
    }
    prepared_.insert(&code);
  }

  template <class Read, class... Written>
  VectorKernels& kernels_for(bool on_cpu, const Read& read, const Written&... written) {
    if (!on_cpu) return device_;
    std::apply([](const auto*... arrays) { show_cpu(arrays...); }, read);
    give(Side::cpu, written...);
    return cpu_;
  }

  template <class... Written>
  VectorKernels& kernels_for(const Operands& in, const Written&... written) {
    return kernels_for(is_on_cpu(&in.a) && is_on_cpu(in.b), std::tuple(in.places), written...);
  }

  VectorKernels& cpu_;
  VectorKernels& device_;
  std::set<const void*> prepared_;
};

}  // namespace

std::unique_ptr<VectorKernels> make_vector_kernels(Processors& processors) {
  return std::make_unique<HybridVectorKernels>(processors);
}

}  // namespace skerry::detail::hybrid
