// All combinations go over a stretch while it is in the cache, so each vector is fetched once.

#include "skerry/detail/combination_kernels.hpp"

#include <array>

#include "cpu/wide_vectors.hpp"
#include "skerry/detail/parallel.hpp"

namespace skerry::detail::cpu {
namespace {

template <class T>
class CpuCombinationKernels final : public CombinationKernels {
 public:
  explicit CpuCombinationKernels(Resources resources) : resources_(resources) {}

  void combine(std::span<const Combination> combinations, Bytes& table) override {
    T* const scalars = as<T>(table.data());
    std::size_t sums = 0;
    factors_.clear();
    for (const Combination& each : combinations) {
      sums += each.against.size();
      for (const Combination::Term& term : each.terms) {
        const auto& [constant, over, under] = term.coefficient;
        factors_.push_back(scalars[under] == T{}
                               ? T{}
                               : constant.template get<T>() * (scalars[over] / scalars[under]));
      }
    }

    const std::size_t count = combinations.front().y->size() / sizeof(T);
    const int parts = threads_for(count, resources_.threads);
    const std::size_t apart = sums + 128 / sizeof(Sum);  // Threads share no line of the cache.
    sums_.assign(to_size(parts) * apart, Sum{});
    parallel_shares(parts, count, [&](std::size_t part, std::size_t begin, std::size_t end) {
      with_wide_vectors<float>(resources_, [&](auto) {
        for (; begin < end; begin += stretch)
          run(combinations, {begin, std::min(stretch, end - begin)}, &sums_[part * apart]);
      });
    });

    std::size_t next = 0;
    for (const Combination& each : combinations) {
      for (std::size_t k = 0; k < each.against.size(); ++k, ++next) {
        Sum sum{};
        for (std::size_t at = next; at < sums_.size(); at += apart) sum += sums_[at];
        scalars[each.first_sum + k] = static_cast<T>(sum);
      }
    }
  }

 private:
  using Sum = std::conditional_t<std::is_same_v<T, float>, double, T>;
  static constexpr std::size_t stretch = 8192 / sizeof(T);

  void run(std::span<const Combination> combinations, Extent items, Sum* sums) const {
    const auto at = [&](const Bytes* vector) { return as<T>(vector->data()) + items.offset; };
    const T* factor = factors_.data();
    for (const Combination& each : combinations) {
      T* const y = as<T>(each.y->data()) + items.offset;
      const auto set = [&](auto value_at) {
#pragma omp simd
        for (std::size_t i = 0; i < items.count; ++i) y[i] = value_at(i);
      };
      // Two terms at a time, of which the first is the sum so far from the second pair on.
      for (std::size_t k = 1; k < each.terms.size(); ++k) {
        const T* const first = k == 1 ? at(each.terms[0].x) : y;
        const T* const second = at(each.terms[k].x);
        set([=, a = k == 1 ? factor[0] : T(1), b = factor[k]](std::size_t i) {
          return times(a, first[i]) + times(b, second[i]);
        });
      }
      if (each.terms.size() == 1)
        set([x = at(each.terms[0].x), a = factor[0]](std::size_t i) { return times(a, x[i]); });
      factor += each.terms.size();
      if (each.weights != nullptr)
        set([y, weights = at(each.weights)](std::size_t i) { return times(weights[i], y[i]); });
      for (const Bytes* other : each.against) *sums++ += inner(at(other), y, items.count);
    }
  }

  static T inner(const T* a, const T* b, std::size_t count) {
    T sum{};
    if constexpr (std::is_same_v<T, Complex>) {
      for (std::size_t i = 0; i < count; ++i) sum += times(std::conj(a[i]), b[i]);
    } else {
      // Enough sums that no addition waits for the one before.
      std::array<T, 128 / sizeof(T)> sums{};
      std::size_t i = 0;
      for (; i + sums.size() <= count; i += sums.size()) {
#pragma omp simd
        for (std::size_t k = 0; k < sums.size(); ++k) sums[k] += a[i + k] * b[i + k];
      }
      for (; i < count; ++i) sum += a[i] * b[i];
      for (const T part : sums) sum += part;
    }
    return sum;
  }

  Resources resources_;
  std::vector<T> factors_;
  std::vector<Sum> sums_;
};

}  // namespace

std::unique_ptr<CombinationKernels> make_combination_kernels(Type type, Resources resources) {
  if (type == Type::f32) return std::make_unique<CpuCombinationKernels<float>>(resources);
  if (type == Type::f64) return std::make_unique<CpuCombinationKernels<double>>(resources);
  return std::make_unique<CpuCombinationKernels<Complex>>(resources);
}

}  // namespace skerry::detail::cpu
