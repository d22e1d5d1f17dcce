#pragma once

#include <string>
#include <vector>

#include "job.hpp"
#include "skerry/candidates.hpp"

namespace skerry::app {

/// The cluster that `skerry plan` is to plan for.
struct Target {
  autotune::Profile profile;
  int nodes = 1;
  int cores = 1;  ///< Of a node, like the next three.
  int cores_per_socket = 1;
  bool counts_hardware_threads = false;  ///< As its cores.
  double memory = 0;
  /// What it goes by that no option has said, in words.
  std::vector<std::string> assumptions{};
};

std::vector<Option> target_options();

/// Collective. From those options, a profile, and for the rest from this node.
Target target_of(Job& job, const autotune::Features& features, autotune::PlanOptions requested,
                 const autotune::Launch& present);

}  // namespace skerry::app
