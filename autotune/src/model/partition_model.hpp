#pragma once

#include "model/kernel_model.hpp"

namespace skerry::autotune {

/// Whether the order `partition` is worth a thought on several ranks.
bool may_gain_by_partition(Kernel kernel, const Features& features);

/// A kernel's model under the order `partition`, which is that of the same graph in a numbering
/// that follows its regions.
std::unique_ptr<KernelModel> partitioned_model_of(Kernel kernel, const Features& features,
                                                  const Workload& workload);

}  // namespace skerry::autotune
