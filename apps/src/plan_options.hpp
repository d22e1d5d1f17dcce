#pragma once

#include <string>
#include <vector>

#include "job.hpp"
#include "skerry/autotune.hpp"

namespace skerry::app {

/// What the autotuner chooses unless it is given. `variants` lists the command's own.
std::vector<Option> choice_options(const std::string& variants);
/// Those and the others of a command that computes on a grid.
std::vector<Option> plan_options(const std::string& variants);

/// Collective, since it reads `--profile`.
autotune::Wishes wishes_from(const Job& job);

inline const std::string bfs_variants = "direction-optimizing, top-down, lockstep";

}  // namespace skerry::app
