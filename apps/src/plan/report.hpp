#pragma once

#include <optional>
#include <string>
#include <vector>

#include "job.hpp"
#include "skerry/candidates.hpp"

// How `skerry plan` shows its candidates.
namespace skerry::app {

struct Ranked {
  autotune::Candidate candidate;
  std::optional<autotune::Measurement> measured{};
};

Json to_json(const autotune::Features& features);
Json to_json(const Ranked& ranked);

/// The best few, and all that were measured.
std::string table_of(const std::vector<Ranked>& ranking);

struct LaunchLines {
  std::string mpirun;
  std::string srun;
};

/// What to paste into a shell to run the command that `words` spell, by a candidate's plan.
LaunchLines launch_lines(const autotune::Candidate& candidate, const autotune::Profile& profile,
                         std::vector<std::string> words);

}  // namespace skerry::app
