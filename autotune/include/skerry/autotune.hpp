#pragma once

#include <optional>
#include <string>
#include <vector>

#include "skerry/features.hpp"
#include "skerry/plan.hpp"
#include "skerry/profile.hpp"

namespace skerry::autotune {

/// What a kernel other than `bfs` is to do.
struct Workload {
  /// How often. Preparation counts for less, the more runs share it.
  double runs = 1;
  double value_bytes = sizeof(double);
  bool plain_real = true;  ///< Whether it is plus-times, on floats or doubles.
  bool transposed = false;
  double density = 0.01;  ///< Of a sparse vector.
  /// The entries in a row of the second factor of `spgemm`, unless that is the first again.
  std::optional<double> factor_row_length{};
  /// Of `pagerank`, if they are fixed.
  std::optional<int> iterations{};
};

/// The settings that the caller has chosen. They are kept, and the rest are chosen to suit.
struct Wishes {
  std::optional<GridShape> grid{};
  std::optional<int> threads{};
  std::optional<DeviceChoice> device{};
  std::optional<std::string> variant{};
  std::optional<Order> order{};
  DeviceLimits limits{};
  /// The machine's figures. By default the cached profile, or else typical figures.
  std::optional<Profile> profile{};
  /// Lets a large job that has no profile measure the machine, for under a second.
  bool may_probe = false;
  Workload workload{};
  /// Its cost figures are replaced by the profile's.
  Tuning tuning{};
};

/// Collective. Throws an Error if a wish cannot be met, which is worth knowing before a long read.
void require_feasible(const Context& context, Kernel kernel, const Wishes& wishes);

/// Collective. The plan with the lowest predicted time, with every setting filled in.
Plan plan(const Entries& entries, Kernel kernel, const Wishes& wishes = {});
Plan plan(const Context& context, const Features& features, Kernel kernel,
          const Wishes& wishes = {});

// What follows shows how `plan` chooses, and chooses for other jobs than the present one.

/// The device that is wished, or else the one that the wished variant needs. Throws an Error if
/// there is no such variant on that device.
std::optional<DeviceChoice> device_wished(Kernel kernel, const Wishes& wishes);

/// Collective. The figures that `plan` goes by.
Profile profile_for(const Context& context, const Features& features, const Wishes& wishes);

/// How a job is launched.
struct Launch {
  int ranks = 1;
  int ranks_per_node = 1;
  int threads = 1;    ///< The most for one rank.
  int cores = 1;      ///< Of a node.
  double memory = 0;  ///< Bytes for one rank.

  /// Collective.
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
  /// Once, for ordering, laying out and uploading. It is not counted for `bfs`.
  double preparation = 0;

  double seconds() const { return compute + communication; }
};

struct Candidate {
  Launch launch;
  Plan plan;
  Prediction prediction;
  bool fits;  ///< The memory, the device and 32-bit local indices.
};

/// Every plan that keeps the wishes under any of the launches: those that fit, fastest first with
/// their share of the preparation, and
/// then the others, smallest first. It does not communicate.
std::vector<Candidate> candidates(const Profile& profile, const std::vector<Launch>& launches,
                                  const Features& features, Kernel kernel,
                                  const Wishes& wishes = {});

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
