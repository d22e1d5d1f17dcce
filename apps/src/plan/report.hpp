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

/// Its name, if the plan has one.
std::optional<std::string> schedule_of(const Plan& plan);

Json to_json(const autotune::Features& features);
Json to_json(const Ranked& ranked);

/// The best few, and all that were measured.
std::string table_of(const std::vector<Ranked>& ranking);

}  // namespace skerry::app
