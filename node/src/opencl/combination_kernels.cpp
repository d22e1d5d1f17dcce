#include "skerry/detail/combination_kernels.hpp"

#include "opencl/definitions.hpp"
#include "opencl/opencl_device.hpp"

namespace skerry::detail::opencl {
namespace {

class OpenClCombinationKernels final : public CombinationKernels {
 public:
  OpenClCombinationKernels(OpenClDevice& device, const SemiringCode& code)
      : device_(device),
        type_(code.type),
        one_(with_type(type_, []<class T>(T) { return Scalar(T(1)); })),
        sums_(device.allocate(width * device.resident_groups() * bytes_of(type_))) {
    const cl::Program program =
        device.build(definitions_of(code, false), {"values.cl", "semiring.cl", "combinations.cl"},
                     "", device.group_size());
    combine_ = device.kernel(program, "combine");
    enter_sums_ = device.kernel(program, "enter_sums");
  }

  void combine(std::span<const Combination> combinations, Bytes& table) override {
    for (const Combination& each : combinations) run(each, table);
  }

 private:
  static constexpr std::size_t width = 4;  // Of the kernel.

  // A longer sum takes several launches, each of which starts from the one before.
  void run(const Combination& whole, Bytes& table) {
    auto term = whole.terms.begin();
    auto other = whole.against.begin();
    do {
      Combination part{.y = whole.y};
      if (term != whole.terms.begin() && term != whole.terms.end())
        part.terms.push_back({{one_, 0, 0}, whole.y});
      while (term != whole.terms.end() && part.terms.size() < width) part.terms.push_back(*term++);
      if (term == whole.terms.end()) {
        if (!part.terms.empty()) part.weights = whole.weights;
        part.first_sum = whole.first_sum + to_uint(to_size(other - whole.against.begin()));
        while (other != whole.against.end() && part.against.size() < width)
          part.against.push_back(*other++);
      }
      launch(std::move(part), table);
    } while (term != whole.terms.end() || other != whole.against.end());
  }

  void launch(Combination part, Bytes& table) {
    const std::size_t products = part.against.size();
    part.against.resize(width);
    part.terms.resize(width);
    std::vector<std::tuple<Value, cl_uint, cl_uint, const Bytes*>> terms;
    terms.reserve(width);
    for (const auto& [factor, x] : part.terms)
      terms.emplace_back(Value{type_, factor.constant}, factor.over, factor.under, x);
    const std::size_t count = part.y->size() / bytes_of(type_);
    const std::size_t groups =
        std::clamp<std::size_t>(count / device_.group_size(), 1, device_.resident_groups());
    device_.launch(combine_, groups, *part.y, to_uint(count), table, terms, part.weights,
                   part.against, to_uint(products), sums_);
    if (products > 0)
      device_.launch(enter_sums_, products, sums_, to_uint(groups), part.first_sum, table);
  }

  OpenClDevice& device_;
  Type type_;
  Scalar one_;
  Resident sums_;
  Kernel combine_{};
  Kernel enter_sums_{};
};

}  // namespace

std::unique_ptr<CombinationKernels> OpenClDevice::combination_kernels(const SemiringCode& code) {
  return std::make_unique<OpenClCombinationKernels>(*this, code);
}

}  // namespace skerry::detail::opencl
