#include "skerry/detail/sweep_kernels.hpp"

#include "cpu/cpu_device.hpp"
#include "skerry/detail/parallel.hpp"

namespace skerry::detail::cpu {
namespace {

template <class S, class T = typename S::Value>
class CpuSweepKernels final : public SweepKernels {
 public:
  CpuSweepKernels(const SweepSetup& setup, int threads) : setup_(setup), threads_(threads) {}

  void find_witnesses(LocalIndex round) override {
    T* offers = as<T>(setup_.offers.data());
    const std::size_t targets = setup_.vertices.targets;
    parallel_chunks(threads_, targets, 4096, [&](std::size_t begin, std::size_t end) {
      for (auto target = static_cast<LocalIndex>(begin); target < end; ++target) {
        if (!(sums_[target] < offers[target])) continue;
        offers[target] = sums_[target];
        setup_.witnesses.data()[target] = {source_of_sum(target), round};
      }
    });
  }

  bool accept_sums() override {
    std::atomic<bool> fell = false;
    parallel_for(threads_, setup_.vertices.own, [&](std::size_t i) {
      if (!(sums_[i] < distances_[i])) return;
      distances_[i] = sums_[i];
      if (!fell.load(std::memory_order_relaxed)) fell = true;
    });
    return fell;
  }

 private:
  LocalIndex source_of_sum(LocalIndex target) const {
    const std::span<const LocalIndex> row = setup_.incoming.neighbors(target);
    const T* weights = setup_.incoming.weights<T>(target);
    std::size_t at = 0;
    while (at + 1 < row.size() &&
           S::multiply(weights != nullptr ? weights[at] : 1, distances_[row[at]]) != sums_[target])
      ++at;
    return row[at];
  }

  SweepSetup setup_;
  int threads_;
  T* distances_ = as<T>(setup_.distances.data());
  const T* sums_ = as<T>(setup_.sums.data());
};

template <class T>
std::unique_ptr<SweepKernels> kernels_of_type(const SweepSetup& setup, int threads) {
  if (setup.rounds_up)
    return std::make_unique<CpuSweepKernels<MinPlusRoundedUp<T>>>(setup, threads);
  return std::make_unique<CpuSweepKernels<MinPlus<T>>>(setup, threads);
}

}  // namespace

std::unique_ptr<SweepKernels> make_sweep_kernels(const SweepSetup& setup, Resources resources) {
  return setup.code.type == Type::f32 ? kernels_of_type<float>(setup, resources.threads)
                                      : kernels_of_type<double>(setup, resources.threads);
}

}  // namespace skerry::detail::cpu
