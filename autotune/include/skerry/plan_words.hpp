#pragma once

#include <optional>
#include <string>

#include "skerry/autotune.hpp"
#include "skerry/function_ref.hpp"

// Settings as users spell them. For the command and the Python package; not promised.
namespace skerry::autotune {

/// Gives the value of an option of the command's, such as `part-capacity`, unless that is `auto`.
using Spelling = FunctionRef<std::optional<std::string>(const std::string& option)>;

/// All but the threads, the workload and the profile. A finer setting implies the variant or the
/// device that has it. Throws an Error for a word that means nothing, or does not suit the `kernel`
/// or the others.
PlanOptions parse_plan_options(Spelling choice, std::optional<Kernel> kernel = {});

}  // namespace skerry::autotune
