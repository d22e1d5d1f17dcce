#pragma once

#include <memory>
#include <string>
#include <vector>

#include "model/group.hpp"
#include "model/processor.hpp"

namespace skerry::autotune {

/// What one candidate would run on.
struct Hardware {
  Processor host;  ///< The rank's CPU, which packs messages whatever runs the kernels.
  Processor processor;
  Group world;
  Group row;
  Group column;
  /// What the processor's operations cost in each operator, against those that the weights are of.
  OperatorTimes pace{1, 1, 1, 1};
  /// How much longer the slowest node takes: as a share, and over a short step in seconds.
  double straggling;
  double jitter;

  /// A node has `count` of the `device`, which is null for the CPU.
  Hardware(const Profile& profile, const DeviceProfile* device, int count, const Launch& launch,
           const Plan& plan);

  bool is_extrapolated() const { return host.is_extrapolated() || world.is_extrapolated(); }
};

/// What the autotuner knows of one kernel on one input.
class KernelModel {
 public:
  virtual ~KernelModel() = default;

  /// The variants to choose from on a device; all unless one is `asked` for, which must exist.
  virtual std::vector<std::string> variants(const std::optional<std::string>& asked,
                                            DeviceKind device) const = 0;
  /// Those that are worth a thought, of which the first wins a tie.
  virtual std::vector<Order> orders() const { return {Order::degree, Order::natural}; }
  virtual bool runs_on(const DeviceInfo& /*device*/) const { return true; }
  virtual bool variant_runs_on(const std::string& /*variant*/, const DeviceInfo& /*device*/) const {
    return true;
  }
  /// Whether the plan's variant comes to the same as another on its grid.
  virtual bool repeats_another(const Plan& /*plan*/) const { return false; }
  /// The variant that has cache-fit schedules, if any.
  virtual std::optional<std::string> scheduled_variant() const { return std::nullopt; }
  /// Whether a schedule is worth a thought under that variant.
  virtual bool may_gain_by_schedule(const Plan& /*plan*/) const { return false; }
  /// Whether the plan's blocks fit 32-bit local indices.
  virtual bool is_addressable(const Plan& plan) const = 0;
  virtual Prediction predict(const Plan& plan, const Hardware& hardware) const = 0;
};

/// The variants of a kernel that has one. Throws an Error if another is asked for.
std::vector<std::string> only_variant(const char* name, const std::optional<std::string>& asked);

std::unique_ptr<KernelModel> model_of(Kernel kernel, const Features& features,
                                      const Workload& workload);

/// Whether a hybrid runs it on both processors at once.
constexpr bool splits_rows(Kernel kernel) {
  return kernel == Kernel::spmv || kernel == Kernel::pagerank || kernel == Kernel::spgemm;
}

}  // namespace skerry::autotune
