#include "study/planner.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "plan_options.hpp"

namespace skerry::app::study {

Planner::Planner(const Context& context, autotune::PlanOptions requested)
    : world_(context.world()),
      launch_(autotune::Launch::of(context)),
      requested_(std::move(requested)),
      only_variant_(std::exchange(requested_.variant, std::nullopt)) {
  requested_.workload.runs = many_runs;
}

std::vector<std::string> Planner::variants(const StudiedKernel& kernel, DeviceChoice device) const {
  const autotune::Features suits_all{.vertices = 64, .entries = 256, .symmetric = true};
  std::set<std::string> names;
  for (const autotune::Candidate& candidate : ranking(kernel, suits_all, device)) {
    const std::string& name = candidate.plan.variant;
    if (only_variant_.value_or(name) == name) names.insert(name);
  }
  return {names.begin(), names.end()};
}

Planner::Choice Planner::best(const StudiedKernel& kernel,
                              const autotune::Features& features) const {
  return of_first_rank(ranking(kernel, features, std::nullopt).at(0));
}

std::optional<Planner::Choice> Planner::best(const StudiedKernel& kernel,
                                             const autotune::Features& features,
                                             DeviceChoice device,
                                             const std::string& variant) const {
  for (const autotune::Candidate& candidate : ranking(kernel, features, device)) {
    const bool is_plain = candidate.plan.tuning.schedule.value_or(Schedule::none) == Schedule::none;
    if (candidate.plan.variant == variant && is_plain) return of_first_rank(candidate);
  }
  return std::nullopt;
}

std::vector<autotune::Candidate> Planner::ranking(const StudiedKernel& kernel,
                                                  const autotune::Features& features,
                                                  std::optional<DeviceChoice> device) const {
  autotune::PlanOptions requested = requested_;
  requested.device = device;
  if (kernel.operators != nullptr) requested.workload.operators = kernel.operators();
  std::vector<autotune::Candidate> all = world_.together([&] {
    return autotune::candidates(profile(), {launch_}, features, kernel.kernel, requested);
  });
  for (autotune::Candidate& candidate : all) {
    if (kernel.variant_on != nullptr)
      candidate.plan.variant = kernel.variant_on(candidate.plan.device.kind, world_.size());
  }
  return all;
}

// Unlike processors round the model's times differently, and so may rank differently.
Planner::Choice Planner::of_first_rank(const autotune::Candidate& candidate) const {
  Choice choice{candidate.plan, candidate.prediction.seconds()};
  const auto share = [&](auto&... fields) { ((fields = world_.broadcast(fields, 0)), ...); };
  Plan& plan = choice.plan;
  share(plan.grid, plan.threads, plan.device, plan.variant, plan.order, plan.tuning);
  return choice;
}

}  // namespace skerry::app::study
