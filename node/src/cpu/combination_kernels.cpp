// All combinations go over a stretch while it is in the cache, so each vector is fetched once.

#include "skerry/detail/combination_kernels.hpp"

#include <array>
#include <numeric>
#include <utility>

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
  static constexpr std::size_t streams = 4;

  void run(std::span<const Combination> combinations, Extent items, Sum* sums) const {
    const auto at = [&](const Bytes* vector) -> const T* {
      return as<T>(vector->data()) + items.offset;
    };
    const T* factor = factors_.data();
    for (const Combination& each : combinations) {
      T* const y = as<T>(each.y->data()) + items.offset;
      const auto set = [&](auto value_at) {
#pragma omp simd
        for (std::size_t i = 0; i < items.count; ++i) y[i] = value_at(i);
      };
      // Several terms at a time keep more reads under way. The first is the sum so far.
      for (std::size_t k = 1; k < each.terms.size();) {
        const T* const first = k == 1 ? at(each.terms[0].x) : y;
        const T a = k == 1 ? factor[0] : T(1);
        const auto add = [&]<std::size_t... J>(std::index_sequence<J...>) {
          set([first, a, x = std::array{at(each.terms[k + J].x)...},
               b = std::array{factor[k + J]...}](std::size_t i) {
            return (times(a, first[i]) + ... + times(b[J], x[J][i]));
          });
          k += sizeof...(J);
        };
        k + streams <= each.terms.size() ? add(std::make_index_sequence<streams>())
                                         : add(std::index_sequence<0>());
      }
      if (each.terms.size() == 1)
        set([x = at(each.terms[0].x), a = factor[0]](std::size_t i) { return times(a, x[i]); });
      factor += each.terms.size();
      if (each.weights != nullptr)
        set([y, weights = at(each.weights)](std::size_t i) { return times(weights[i], y[i]); });
      for (std::size_t k = 0; k < each.against.size();) {
        const auto add = [&]<std::size_t... J>(std::index_sequence<J...>) {
          add_inner(std::array{at(each.against[k + J])...}, y, items.count, sums + k);
          k += sizeof...(J);
        };
        k + streams <= each.against.size() ? add(std::make_index_sequence<streams>())
                                           : add(std::index_sequence<0>());
      }
      sums += each.against.size();
    }
  }

  template <std::size_t Count>
  static void add_inner(std::array<T const*, Count> others, const T* y, std::size_t count,
                        Sum* totals) {
    std::array<T, Count> sums{};
    std::size_t i = 0;
    if constexpr (!std::is_same_v<T, Complex>) {
      // Enough sums that no addition waits for the one before.
      constexpr std::size_t lanes = 128 / sizeof(T);
      std::array<std::array<T, lanes>, Count> parts{};
      for (; i + lanes <= count; i += lanes) {
#pragma GCC unroll 4
        for (std::size_t j = 0; j < Count; ++j) {
#pragma omp simd
          for (std::size_t k = 0; k < lanes; ++k) parts[j][k] += others[j][i + k] * y[i + k];
        }
      }
      for (std::size_t j = 0; j < Count; ++j)
        sums[j] = std::accumulate(parts[j].begin(), parts[j].end(), T{});
    }
    for (; i < count; ++i) {
      for (std::size_t j = 0; j < Count; ++j) sums[j] += times(conjugate(others[j][i]), y[i]);
    }
    for (std::size_t j = 0; j < Count; ++j) totals[j] += sums[j];
  }

  static T conjugate(T value) {
    if constexpr (std::is_same_v<T, Complex>) return std::conj(value);
    return value;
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
