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

/// The options of a command that has schedules, which must include `plan_options`.
std::vector<Option> with_schedules(std::vector<Option> options);

/// Those that tell the autotuner of products, and that fix what it would tune.
std::vector<Option> product_options();

enum class Precision { f32, f64, i64 };
std::optional<Precision> precision_from(const Arguments& arguments);

/// Those of `--runs`, if that is given.
std::optional<double> expected_runs(const Arguments& arguments);

/// Collective, since it reads `--profile`. A schedule is refused unless the command names its
/// kernel.
autotune::PlanOptions plan_options_from(const Job& job, std::optional<Kernel> scheduled = {});

/// Refuses any but `degree`.
void require_order_for_triangles(const autotune::PlanOptions& requested);

/// So many that no preparation counts.
inline constexpr double many_runs = 1e12;

inline const std::string bfs_variants = "direction-optimizing, top-down, lockstep";

}  // namespace skerry::app
