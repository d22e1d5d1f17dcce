#pragma once

#include "skerry/candidates.hpp"

namespace skerry::autotune {

/// What a step of a kernel asks of its processor.
struct Demand {
  double operations = 0;  ///< In reads from the first cache.
  double bytes = 0;       ///< Streamed.
  double bitmap = 0;      ///< Random reads that overlap, in each of the three working sets.
  double vertex = 0;
  double graph = 0;
  double stalls = 0;  ///< Random reads of the graph that wait for each other.
  double atomics = 0;
};

/// Bytes on one rank: a bit for each row or column, the arrays by vertex, and the entries.
struct WorkingSets {
  double bitmap;
  double vertex;
  double graph;
};

/// What runs one rank's kernels: its share of the node's CPU, or of a device.
class Processor {
 public:
  /// The CPU.
  Processor(const Profile& profile, const Launch& launch, int threads);
  /// One of a node's `count` devices. Keeps a reference to it.
  Processor(const DeviceProfile& device, int count, const Launch& launch);

  /// Null for the CPU.
  const DeviceInfo* device() const { return device_ != nullptr ? &device_->info : nullptr; }
  /// The most that a kernel can use. A device counts as one.
  int threads() const { return threads_; }
  bool is_extrapolated() const { return extrapolated_; }

  /// β_L · bytes + Σ α_L(working set) · references / threads.
  double seconds(const Demand& demand, const WorkingSets& sets, double threads) const;
  /// Starting a kernel on so many threads.
  double launch(double threads) const { return rates_.launch(threads) * crowding_; }
  /// Lending the host some bytes, or taking them back.
  double hand_over(double bytes) const;

  /// For one of its threads, while all of them run.
  CostFigures figures() const;

 private:
  double bandwidth(double threads) const;

  const DeviceProfile* device_ = nullptr;
  Rates rates_;
  int threads_ = 1;
  int neighbors_ = 1;  // The ranks that draw on the same memory, this one included.
  double crowding_;    // How much slower it is for taking turns at a core or device.
  bool extrapolated_ = false;
  double own_cache_ = CostFigures().cache;
  double shared_cache_ = CostFigures().shared_cache;  // The rank's share of the last level.
};

/// A time that goes on in step with the size beyond its last point.
double extended(const Curve& seconds_by_size, double bytes);

}  // namespace skerry::autotune
