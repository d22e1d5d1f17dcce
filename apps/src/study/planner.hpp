#pragma once

#include <optional>
#include <string>
#include <vector>

#include "skerry/candidates.hpp"
#include "study/kernels.hpp"

namespace skerry::app::study {

/// What the autotuner would do for so many runs that preparation does not count. Every call is
/// collective.
class Planner {
 public:
  /// The options hold the profile.
  Planner(const Context& context, autotune::PlanOptions requested);

  const autotune::Profile& profile() const { return requested_.profile.value(); }

  /// All that the kernel has on the device, for any input; or just the asked one.
  std::vector<std::string> variants(const StudiedKernel& kernel, DeviceChoice device) const;

  struct Choice {
    Plan plan;
    double predicted_seconds;
  };

  /// What `auto` takes.
  Choice best(const StudiedKernel& kernel, const autotune::Features& features) const;
  /// What it takes for the other settings. Nothing if the variant is not for such an input.
  std::optional<Choice> best(const StudiedKernel& kernel, const autotune::Features& features,
                             DeviceChoice device, const std::string& variant) const;

 private:
  std::vector<autotune::Candidate> ranking(const StudiedKernel& kernel,
                                           const autotune::Features& features,
                                           std::optional<DeviceChoice> device) const;
  Choice of_first_rank(const autotune::Candidate& candidate) const;

  Communicator world_;
  autotune::Launch launch_;
  autotune::PlanOptions requested_;
  std::optional<std::string> only_variant_;
};

}  // namespace skerry::app::study
