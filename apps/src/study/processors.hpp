#pragma once

#include <optional>
#include <string>
#include <vector>

#include "skerry/autotune.hpp"
#include "skerry/grid.hpp"

namespace skerry::app::study {

/// One value of `--device`, as a study uses it.
class Processor {
 public:
  /// Collective. Throws an Error if the device cannot be had.
  Processor(const Context& context, DeviceChoice choice, const DeviceLimits& limits);

  /// As `auto` spells it: `opencl` is `gpu` where it comes to that.
  DeviceChoice choice() const { return choice_; }
  const DeviceInfo& info() const { return info_; }

  /// Bytes streamed in a second by all ranks together.
  double bandwidth(const autotune::Profile& profile) const;

  /// Collective. Keeps the plan's device open, so that its kernels are compiled once for all
  /// inputs.
  void keep_open(const Context& context, const Plan& plan) { open_ = Grid(context, plan); }
  /// A device that has failed stays so until it is opened anew.
  void close() { open_.reset(); }

 private:
  DeviceChoice choice_;
  std::optional<Grid> open_;
  DeviceInfo info_;
};

/// Collective. The CPU; and if every rank has an OpenCL device, the first, one of each other kind
/// of GPU, and the hybrid.
std::vector<DeviceChoice> sensible_devices(const Context& context);

/// Collective. The profile in the study's folder, if it is of this machine. Otherwise the cached
/// one or a new one, which it leaves there.
autotune::Profile profile_in(const Context& context, const std::string& folder);

}  // namespace skerry::app::study
