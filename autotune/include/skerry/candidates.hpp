#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "skerry/autotune.hpp"

// How `plan` chooses, also for other jobs than the present one. This header serves the command, and
// is not promised.
namespace skerry::autotune {

/// Whether it is one of the kernels from `sssp` to `apsp`.
constexpr bool is_analytics(Kernel kernel) {
  return kernel >= Kernel::sssp && kernel <= Kernel::apsp;
}

/// The device that is asked for, or else the one that the asked variant needs. Throws an Error if
/// there is no such variant on that device.
std::optional<DeviceChoice> requested_device(Kernel kernel, const PlanOptions& requested);

/// Collective. The figures that `plan` goes by.
Profile profile_for(const Context& context, const Features& features, const PlanOptions& requested);

/// Collective. Of the cached profiles of more ranks than this job has, that of most nodes and then
/// of most ranks. For a `cluster` it may be of other hardware, such as a login node has behind it.
std::optional<Profile> wider_cached_profile(const Context& context, bool cluster);

/// A discrete card with typical figures, to plan for a machine whose own is not at hand.
DeviceProfile assumed_gpu(std::size_t memory);

/// How a job is launched.
struct Launch {
  int ranks = 1;
  int ranks_per_node = 1;
  int threads = 1;    ///< The most for one rank.
  int cores = 1;      ///< Of a node.
  double memory = 0;  ///< Bytes for one rank.

  /// Collective. The present job's.
  static Launch of(const Context& context);
  /// Every way to give the ranks of a cluster equal shares of all its cores.
  static std::vector<Launch> all_on(int nodes, int cores_per_node, double node_memory);
};

/// For one run of a kernel on its slowest rank.
struct Prediction {
  double compute = 0;
  double communication = 0;
  double memory = 0;         ///< Bytes at the peak, which is while building.
  double device_memory = 0;  ///< Bytes on an OpenCL device.
  /// Whether it rests on figures for more threads, ranks or nodes than were measured.
  bool extrapolated = false;
  /// Once, for opening a device, ordering, building, laying out and uploading.
  double preparation = 0;

  /// Those of the seconds that have a fitted weight, by its name.
  struct Part {
    std::string_view name;
    double seconds;
  };
  std::vector<Part> parts{};

  double seconds() const { return compute + communication; }
  double whole(double runs) const { return preparation + runs * seconds(); }
};

/// One way to run a kernel.
struct Candidate {
  Launch launch;
  Plan plan;
  Prediction prediction;
  bool fits;  ///< The memory, the device and 32-bit local indices.
};

/// Every plan that keeps the options under any of the launches: those that fit, fastest first with
/// their share of the preparation, and then the others, smallest first. It does not communicate.
std::vector<Candidate> candidates(const Profile& profile, const std::vector<Launch>& launches,
                                  const Features& features, Kernel kernel,
                                  const PlanOptions& requested = {});

/// Means over the runs of one plan.
struct Measurement {
  double seconds = 0;
  double bytes_sent = 0;  ///< By all ranks.
  double messages_sent = 0;
  double imbalance = 0;  ///< How far the ranks' entries stray from their mean, as a share of it.
};

/// Collective. Times each of rank 0's plans on the same `runs` random problems, such as sources to
/// search from; a matrix has doubles, `spgemm` squares it, and `sptrsv` takes its lower triangle.
/// Throws an Error if their answers differ, and for `spmsv` and `chain`.
std::vector<Measurement> measure(const Entries& entries, Kernel kernel, std::vector<Plan> plans,
                                 int runs = 8, const Workload& workload = {});

}  // namespace skerry::autotune
