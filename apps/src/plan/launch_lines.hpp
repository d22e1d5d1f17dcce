#pragma once

#include <string>
#include <vector>

#include "plan/target.hpp"

namespace skerry::app {

struct LaunchLine {
  const char* key;  ///< In the JSON report.
  const char* launcher;
  std::string text;
};

/// What to paste into a shell to run the command that `words` spell, by a candidate's plan.
std::vector<LaunchLine> launch_lines(const autotune::Candidate& candidate, const Target& target,
                                     std::vector<std::string> words);

}  // namespace skerry::app
