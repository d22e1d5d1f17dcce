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
    combine_few_ = device.kernel(program, "combine_few");
    enter_sums_ = device.kernel(program, "enter_sums");
  }

  void combine(std::span<const Combination> combinations, Bytes& table) override {
    for (auto each = combinations.begin(); each != combinations.end(); ++each) {
      const Combination* rider = nullptr;
      if (each + 1 != combinations.end() && can_ride(each[0], each[1])) rider = &*each++;
      has_few(*each) ? launch_few(*each, rider, table) : run(*each, table);
    }
  }

 private:
  static constexpr std::size_t width = 4;  // Of the kernel.

  static bool has_few(const Combination& sum) {
    return sum.terms.size() <= 2 && sum.against.size() <= 1;
  }

  // Whether the first only adds a multiple of what the second then updates, as x does of p.
  bool can_ride(const Combination& first, const Combination& second) const {
    if (first.terms.size() != 2 || first.weights != nullptr || !first.against.empty()) return false;
    const auto& [own, x] = first.terms[0];
    const bool only_adds =
        x == first.y && own.over == own.under && own.over == 0 && own.constant.bytes == one_.bytes;
    return only_adds && has_few(second) && second.terms.size() == 2 && second.against.empty() &&
           second.weights == nullptr && second.y != first.y && second.terms[1].x != first.y &&
           second.terms[0].x == second.y && first.terms[1].x == second.y;
  }

  std::tuple<Value, cl_uint, cl_uint, const Bytes*> arguments_of(
      const Combination::Term& term) const {
    const auto& [factor, x] = term;
    return std::tuple(Value{type_, factor.constant}, factor.over, factor.under, x);
  }

  std::size_t groups_for(std::size_t count) const {
    return std::clamp<std::size_t>(count / device_.group_size(), 1, device_.resident_groups());
  }

  void launch_few(Combination sum, const Combination* rider, Bytes& table) {
    sum.terms.resize(2);
    sum.against.resize(1);
    const std::size_t count = sum.y->size() / bytes_of(type_);
    const Combination::Term ridden = rider != nullptr
                                         ? Combination::Term{rider->terms[1].coefficient, rider->y}
                                         : Combination::Term{};
    device_.launch(combine_few_, groups_for(count), *sum.y, to_uint(count), table,
                   arguments_of(sum.terms[0]), arguments_of(sum.terms[1]), sum.weights, sum.against,
                   arguments_of(ridden), sums_);
    if (sum.against[0] != nullptr)
      device_.launch(enter_sums_, 1, sums_, to_uint(groups_for(count)), sum.first_sum, table);
  }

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
    for (const Combination::Term& term : part.terms) terms.push_back(arguments_of(term));
    const std::size_t count = part.y->size() / bytes_of(type_);
    const std::size_t groups = groups_for(count);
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
  Kernel combine_few_{};
  Kernel enter_sums_{};
};

}  // namespace

std::unique_ptr<CombinationKernels> OpenClDevice::combination_kernels(const SemiringCode& code) {
  return std::make_unique<OpenClCombinationKernels>(*this, code);
}

}  // namespace skerry::detail::opencl
