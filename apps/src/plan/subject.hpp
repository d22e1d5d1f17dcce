#pragma once

#include <optional>
#include <string>
#include <vector>

#include "job.hpp"
#include "skerry/features.hpp"

namespace skerry::app {

/// What `skerry plan` is to plan for.
struct PlanSubject {
  autotune::Features features;
  std::vector<std::string> command;  ///< The words that run it, but for those of a plan.
  std::optional<Entries> entries{};
};

/// By its command's name. Throws an Error if there is none.
Kernel kernel_named(const std::string& name);

/// Collective. Reads the input, if there is one, and refuses the options that do not go with it.
PlanSubject subject_of(Job& job);

}  // namespace skerry::app
