#pragma once

#include <string>
#include <vector>

#include "arguments.hpp"
#include "skerry/autotune.hpp"

namespace skerry::app {

/// Taken by commands that compute on a grid. `variants` lists the command's own.
std::vector<Option> plan_options(const std::string& variants);
autotune::Wishes wishes_from(const Arguments& arguments);

inline const std::string bfs_variants = "direction-optimizing, top-down, lockstep";

}  // namespace skerry::app
