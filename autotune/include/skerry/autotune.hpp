#pragma once

#include <optional>
#include <string>
#include <vector>

#include "skerry/features.hpp"
#include "skerry/operator_use.hpp"
#include "skerry/plan.hpp"
#include "skerry/profile.hpp"

namespace skerry::autotune {

/// What a kernel is to do.
struct Workload {
  /// How often. Building and preparing count for less, the more runs share them.
  double runs = 1;
  double value_bytes = sizeof(double);  ///< The size of one value.
  bool plain_real = true;               ///< Whether it is plus-times, on floats or doubles.
  bool transposed = false;              ///< Whether a product is with Aᵀ.
  double density = 0.01;  ///< The share of a sparse vector's places that have an entry.
  /// The entries in a row of the second factor of `spgemm`, unless that is the first again.
  std::optional<double> factor_row_length{};
  bool masked = false;  ///< Whether that product has a mask.
  /// Of `pagerank`, if they are fixed.
  std::optional<int> iterations{};
  /// What one run of `Kernel::operators` calls.
  std::vector<OperatorUse> operators{};
};

/// The settings that the caller has chosen. They are kept, and the rest are chosen to suit.
struct PlanOptions {
  std::optional<GridShape> grid{};
  std::optional<int> threads{};
  std::optional<DeviceChoice> device{};
  std::optional<std::string> variant{};
  std::optional<Order> order{};
  DeviceLimits limits{};
  /// The machine's figures. By default the cached profile, or else typical figures.
  std::optional<Profile> profile{};
  /// Lets a long job that has no profile measure the machine, for under a second.
  bool may_probe = false;
  Workload workload{};
  /// Its cost figures are replaced by the profile's.
  Tuning tuning{};
};

/// Collective. Throws an Error if an option cannot be met, which is worth knowing before a long
/// read.
void require_feasible(const Context& context, Kernel kernel, const PlanOptions& requested);

/// Collective. The plan with the lowest predicted time for the whole job, with every setting filled
/// in and the same on all ranks; or the smallest, if none seems to fit the memory. Throws an Error
/// if an option cannot be met. Later releases may choose otherwise.
Plan plan(const Entries& entries, Kernel kernel, const PlanOptions& requested = {});

/// The same from an input's features, which spares going through its tuples again.
Plan plan(const Context& context, const Features& features, Kernel kernel,
          const PlanOptions& requested = {});

}  // namespace skerry::autotune
