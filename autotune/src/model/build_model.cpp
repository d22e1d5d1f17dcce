#include "model/build_model.hpp"

#include <algorithm>
#include <cmath>

#include "skerry/detail/tuple_kernels.hpp"

namespace skerry::autotune {

double seconds_to_build(const Features& features, const Plan& plan, const Hardware& hardware) {
  const Processor& host = hardware.host;
  const DeviceInfo* device = hardware.processor.device();
  const int ranks = plan.grid.value().rows * plan.grid.value().columns;
  const double entries = features.entries / ranks;
  const double tuples = entries / (features.directed ? 1 : 2);
  const double value_bytes = features.weighted ? sizeof(double) : 0;
  const bool keeps_locality = plan.order == Order::natural && features.locality > 0.75;
  const WorkingSets sets{0, sizeof(LocalIndex) * features.vertices / ranks, 0};

  // The bytes include those of clearing new pages.
  Demand demand{.operations = (keeps_locality && ranks == 1 ? 5 : 22) + (ranks > 1 ? 10.0 : 0.0),
                .bytes = keeps_locality ? 30 + 4 * value_bytes : 100 + 20 * value_bytes};
  if (plan.order != Order::natural) {
    demand.vertex = 2;
    demand.operations += 3 + 30 * features.vertices / std::max(features.entries, 1.0);
  }
  const double ordering = plan.order == Order::rcm
                              ? entries * host.seconds({.operations = 40, .vertex = 8}, sets, 1)
                              : 0;
  const double on_host = entries * host.seconds(demand, sets, host.threads());
  if (device == nullptr) return ordering + on_host;

  const bool builds =
      device->gpu && ranks == 1 && !keeps_locality && tuples >= detail::least_tuples_for_a_gpu;
  const double moved =
      tuples * (sizeof(Tuple) + value_bytes) + entries * (sizeof(LocalIndex) + value_bytes);
  const double on_device =
      hardware.processor.hand_over(moved) +
      entries * hardware.processor.seconds({.bytes = 400 + 30 * value_bytes}, {}, 1);
  return seconds_to_open_a_gpu + ordering + (builds ? on_device : on_host);
}

double seconds_to_upload(double bytes, const Hardware& hardware) {
  return compiling_seconds + hardware.processor.hand_over(bytes);
}

}  // namespace skerry::autotune
