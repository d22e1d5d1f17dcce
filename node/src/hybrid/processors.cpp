#include "hybrid/processors.hpp"

#include <algorithm>

#include "skerry/detail/require.hpp"

namespace skerry::detail::hybrid {

Processors::Processors(std::unique_ptr<Device> cpu, std::unique_ptr<Device> device, int threads,
                       const Sharing& sharing)
    : cpu_(std::move(cpu)), device_(std::move(device)), threads_(threads), sharing_(sharing) {
  const double share = sharing.cpu_share.value_or(0);
  require(share >= 0 && share <= 1, "the CPU's share lies between 0 and 1");
  require(sharing.turn_length.value_or(1) >= 1, "a turn has at least one iteration");
}

Seconds Processors::seconds_for(const Work& work, double working_set) const {
  // The figures are for reads that miss the cache.
  constexpr double uncached = 64 << 20;
  const double missing = std::clamp(working_set / uncached, 0.25, 1.0);
  const auto busy = [&](const ProcessorFigures& figures) {
    return work.references * missing * figures.reference + work.bytes / figures.bandwidth;
  };
  const double on_all_threads = busy(sharing_.cpu);
  return {std::min(on_all_threads * threads_, on_all_threads + sharing_.cpu.step),
          busy(sharing_.device) + work.steps * sharing_.device.step};
}

double Processors::seconds_to_hand_over(double bytes) const {
  constexpr double pieces = 4;
  return pieces * sharing_.hand_over_latency + (is_unified() ? 0 : bytes / sharing_.hand_over_rate);
}

void Processors::count_step(Side side, double product_work) {
  ++(side == Side::cpu ? usage_.cpu_steps : usage_.device_steps);
  (side == Side::cpu ? usage_.cpu_work : usage_.device_work) += product_work;
}

DeviceUsage Processors::usage() const {
  DeviceUsage usage = usage_;
  usage.bytes_copied = device_->bytes_copied();
  return usage;
}

}  // namespace skerry::detail::hybrid
