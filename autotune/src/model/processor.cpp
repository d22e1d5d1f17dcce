#include "model/processor.hpp"

#include <algorithm>
#include <cmath>

#include "profile/typical.hpp"

namespace skerry::autotune {

Processor::Processor(const DeviceProfile& device, int count, const Launch& launch)
    : device_(&device),
      rates_(device.rates),
      crowding_(std::ceil(static_cast<double>(launch.ranks_per_node) / count)) {
  // OpenCL does not tell the last cache reliably. It ends where random reads become slower.
  constexpr double in_any_cache = 1 << 20;
  shared_cache_ = in_any_cache;
  for (const Curve::Point point : rates_.reference.points) {
    if (point.y > 1.5 * rates_.reference(in_any_cache)) break;
    shared_cache_ = std::max(shared_cache_, point.x);
  }
  shared_cache_ /= crowding_;
}

Processor::Processor(const Profile& profile, const Launch& launch, int threads)
    : rates_(profile.cpu),
      threads_(threads),
      neighbors_(launch.ranks_per_node),
      crowding_(std::max(1.0, static_cast<double>(neighbors_) * threads / launch.cores)),
      extrapolated_(static_cast<double>(neighbors_) * threads > rates_.bandwidth.points.back().x) {
  const std::vector<std::size_t>& caches = profile.machine.topology.caches;
  if (caches.size() >= 2) own_cache_ = static_cast<double>(caches[1]);
  if (!caches.empty()) {
    // A virtual machine is told of a whole socket's, of which its cores get a part.
    constexpr double most_for_a_core = 4 << 20;
    const double most = std::max(most_for_a_core * launch.cores, 2 * shared_cache_);
    shared_cache_ = std::min(static_cast<double>(caches.back()), most) / neighbors_;
  }
  // Ranks of one thread show nothing of what it costs threads to work together.
  const Rates typical = typical_cpu({});
  const double largest_team = rates_.launch.points.back().x;
  if (largest_team == 1) rates_.atomic = typical.atomic;
  for (const Curve::Point team : typical.launch.points) {
    if (team.x > largest_team) rates_.launch.points.push_back(team);
  }
}

double Processor::seconds(const Demand& demand, const WorkingSets& sets, double threads) const {
  const Curve& alpha = rates_.reference;
  const double references = alpha(0) * demand.operations + alpha(sets.bitmap) * demand.bitmap +
                            alpha(sets.vertex) * demand.vertex + alpha(sets.graph) * demand.graph +
                            rates_.latency(sets.graph) * demand.stalls +
                            rates_.atomic * demand.atomics;
  // Threads that share a core slow each other's instructions, but not each other's waiting.
  const double issued =
      alpha(0) * (demand.operations + demand.bitmap + demand.vertex + demand.graph);
  const double on_one = references + issued * (rates_.slowdown(threads * neighbors_) - 1);
  return (demand.bytes / bandwidth(threads) + on_one / threads) * crowding_;
}

// Past the threads that were measured, memory is taken to keep up only in part.
double Processor::bandwidth(double threads) const {
  const double running = threads * neighbors_;
  const double beyond = std::max(1.0, running / rates_.bandwidth.points.back().x);
  return rates_.bandwidth(running) * std::sqrt(beyond) / neighbors_;
}

CostFigures Processor::figures() const {
  constexpr double operations_in_a_read = 4;  // The probe also works out where to read.
  return {.bandwidth = bandwidth(threads_) / threads_ / crowding_,
          .operation = seconds({.operations = 1}, {}, threads_) * threads_ / operations_in_a_read,
          .barrier = launch(threads_),
          .cache = own_cache_,
          .shared_cache = shared_cache_};
}

double Processor::hand_over(double bytes) const {
  if (device_ == nullptr) return 0;
  // A GPU takes far longer to switch between processes than to do anything small for one.
  constexpr double switching = 150e-6;
  return extended(device_->hand_over, bytes) + switching * (crowding_ - 1);
}

double extended(const Curve& seconds_by_size, double bytes) {
  const Curve::Point first = seconds_by_size.points.front();
  const Curve::Point last = seconds_by_size.points.back();
  if (bytes <= last.x) return seconds_by_size(bytes);
  return last.y + std::max(last.y - first.y, 0.0) * (bytes / last.x - 1);
}

}  // namespace skerry::autotune
