#include "opencl/definitions.hpp"
#include "opencl/opencl_device.hpp"
#include "skerry/detail/product_kernels.hpp"

namespace skerry::detail::opencl {
namespace {

class OpenClVectorKernels final : public VectorKernels {
 public:
  explicit OpenClVectorKernels(OpenClDevice& device) : device_(device) {}

  bool is_prepared(const void* code) const override {
    return semirings_.contains(code) || expressions_.contains(code);
  }

  void forget(const void* code) override {
    semirings_.erase(code);
    expressions_.erase(code);
  }

  void prepare(const SemiringCode& code) override {
    const cl::Program program =
        device_.build(definitions_of(code, false), {"values.cl", "semiring.cl", "vectors.cl"}, "",
                      device_.group_size());
    if (!sums_) sums_.emplace(device_, most_sums() * sizeof(Scalar));
    semirings_.emplace(
        &code,
        OfSemiring{device_.kernel(program, "gather"), device_.kernel(program, "scatter"),
                   device_.kernel(program, "blend"), device_.kernel(program, "reduce"),
                   is_integer(code.type) ? device_.kernel(program, "bound_sizes") : Kernel{}});
  }

  void prepare(const ExpressionCode& code) override {
    const cl::Program program = device_.build(definitions_of(code), {"values.cl", "expression.cl"},
                                              "", device_.group_size());
    if (!length_) length_.emplace(device_, 1);
    OfExpression kernels{device_.kernel(program, "evaluate"), {}};
    if (code.result == Type::boolean) kernels.select = device_.kernel(program, "select_entries");
    expressions_.emplace(&code, std::move(kernels));
  }

  void copy(const Array<LocalIndex>& from, std::size_t count, Array<LocalIndex>& to) override {
    device_.copy(*from.memory(), {0, count * sizeof(LocalIndex)}, *to.memory());
  }

  void gather(const SemiringCode& code, const Bytes& from, const Array<LocalIndex>& places,
              Extent items, Bytes& to) override {
    launch_over(device_, semirings_.at(&code).gather, items.count, from, places,
                to_uint(items.offset), to_uint(items.count), to);
  }

  void scatter(const SemiringCode& code, const Bytes& from, const Array<LocalIndex>& places,
               Extent items, bool adds, Bytes& to) override {
    launch_over(device_, semirings_.at(&code).scatter, items.count, from, places,
                to_uint(items.offset), to_uint(items.count), cl_uint{adds}, to);
  }

  void blend(const SemiringCode& code, const Blend& how, const Bytes& x, const Bytes* mask,
             Bytes& y) override {
    const std::size_t count = y.size() / bytes_of(code.type);
    const auto factor = [&](const std::optional<Scalar>& scalar) {
      return std::tuple(cl_uint{scalar.has_value()}, Value{code.type, scalar.value_or(Scalar())});
    };
    launch_over(device_, semirings_.at(&code).blend, count, factor(how.alpha), factor(how.beta), x,
                mask, cl_uint{how.complement}, y, to_uint(count));
  }

  Scalar reduce(const SemiringCode& code, const Operands& in) override {
    const std::size_t groups = groups_for(in.count);
    device_.launch(semirings_.at(&code).reduce, groups, in.a, in.b, in.places, to_uint(in.count),
                   sums_.value());
    return code.cpu->reduce(sums_->read({0, groups * bytes_of(code.type)}).data(), nullptr, nullptr,
                            {0, groups});
  }

  double bound_sizes(const SemiringCode& code, const Bytes& a, std::size_t count) override {
    const std::size_t groups = groups_for(count);
    device_.launch(semirings_.at(&code).bound_sizes, groups, a, to_uint(count), sums_.value());
    const auto bounds = sums_->read({0, groups * sizeof(cl_ulong)});
    cl_ulong bits = 0;
    for (const cl_ulong part : std::span(as<cl_ulong>(bounds.data()), groups)) bits |= part;
    return static_cast<double>(bits);
  }

  void evaluate(const ExpressionCode& code, const Operands& in, Scalar s, Bytes& out) override {
    launch_over(device_, expressions_.at(&code).evaluate, in.count, in.a, in.b, in.places,
                to_uint(in.count), Value{code.type, s}, out);
  }

  void select(const ExpressionCode& code, const Operands& in, Scalar s,
              SparseArrays& out) override {
    length_.value().write({0, 1}).front() = 0;
    launch_over(device_, expressions_.at(&code).select, in.count, in.a, in.b, in.places,
                to_uint(in.count), Value{code.type, s}, out.places, out.values, *length_);
    out.count = length_->read({0, 1}).front();
  }

 private:
  struct OfSemiring {
    Kernel gather;
    Kernel scatter;
    Kernel blend;
    Kernel reduce;
    Kernel bound_sizes;
  };

  struct OfExpression {
    Kernel evaluate;
    Kernel select;
  };

  std::size_t most_sums() const { return std::min<std::size_t>(device_.resident_groups(), 512); }
  std::size_t groups_for(std::size_t count) const {
    return std::clamp<std::size_t>(count / device_.group_size(), 1, most_sums());
  }

  OpenClDevice& device_;
  std::map<const void*, OfSemiring> semirings_;
  std::map<const void*, OfExpression> expressions_;
  std::optional<Bytes> sums_;
  std::optional<Array<cl_uint>> length_;
};

}  // namespace

VectorKernels& OpenClDevice::vector_kernels() {
  if (!vector_kernels_) vector_kernels_ = std::make_unique<OpenClVectorKernels>(*this);
  return *vector_kernels_;
}

}  // namespace skerry::detail::opencl
