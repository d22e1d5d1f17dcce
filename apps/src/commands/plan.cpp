#include <fmt/format.h>

#include <algorithm>

#include "options.hpp"
#include "plan/launch_lines.hpp"
#include "plan/report.hpp"
#include "plan/subject.hpp"
#include "plan_options.hpp"
#include "skerry/bfs.hpp"
#include "skerry/candidates.hpp"
#include "skerry/error.hpp"
#include "skerry/text.hpp"

namespace skerry::app {
namespace {

using autotune::Launch;

bool is_like(const Launch& a, const Launch& b) {
  return a.ranks == b.ranks && a.ranks_per_node == b.ranks_per_node;
}

// To be measured, a launch must be the present one.
std::vector<Launch> launches_for(const Arguments& arguments, const Target& target, int nodes,
                                 const Launch& present) {
  std::vector<Launch> launches = Launch::all_on(nodes, target.cores, target.memory);
  if (arguments.choice("threads")) {
    std::erase_if(launches, [&](const Launch& launch) { return launch.threads < present.threads; });
  }
  const bool measures = arguments.has("measure");
  bool has_present = false;
  for (Launch& launch : launches) {
    has_present = has_present || is_like(launch, present);
    if (arguments.choice("memory") || (measures && is_like(launch, present)))
      launch.memory = present.memory;
  }
  const bool names_cluster =
      arguments.has("profile") || std::ranges::any_of(target_options(), [&](const Option& option) {
        return arguments.has(option.name);
      });
  if (!has_present && (measures || !names_cluster)) launches.push_back(present);
  return launches;
}

using CandidatesOn = FunctionRef<std::vector<autotune::Candidate>(int nodes)>;

std::string advice_on_nodes(int nodes, CandidatesOn candidates_on) {
  while ((nodes *= 2) <= 1 << 20) {
    if (std::ranges::any_of(candidates_on(nodes), &autotune::Candidate::fits))
      return fmt::format("it fits on --nodes {}", nodes);
  }
  return "give more --nodes";
}

std::vector<Ranked> those_that_fit(const Target& target, CandidatesOn candidates_on) {
  const std::vector<autotune::Candidate> candidates = candidates_on(target.nodes);
  if (candidates.empty()) {
    throw Error(Fault::bad_input,
                "no way to share out the cluster's cores gives that --grid or those --threads");
  }
  std::vector<Ranked> ranking;
  for (const autotune::Candidate& candidate : candidates) {
    if (candidate.fits) ranking.push_back({candidate});
  }
  if (!ranking.empty()) return ranking;
  const autotune::Candidate& smallest = candidates.front();
  const std::string reason = smallest.prediction.memory > smallest.launch.memory
                                 ? fmt::format("the smallest needs about {} on a rank that has {}",
                                               format_bytes(smallest.prediction.memory),
                                               format_bytes(smallest.launch.memory))
                                 : "each is too large for its device, or for 32-bit local indices";
  throw Error(
      Fault::resources,
      fmt::format("no plan fits: {}; {}, unless a node has more than {} (--node-memory)", reason,
                  advice_on_nodes(target.nodes, candidates_on), format_bytes(target.memory)));
}

void measure(Job& job, const Entries& entries, const Launch& present,
             const autotune::Workload& workload, std::vector<Ranked>& ranking) {
  const Communicator& world = job.context().world();
  const bool has_gpu = !world.any(
      !world.together([] { return std::ranges::any_of(opencl_devices(), &DeviceInfo::gpu); }));
  std::vector<Ranked*> runnable;
  std::vector<Plan> plans;
  for (Ranked& ranked : ranking) {
    const Plan& plan = ranked.candidate.plan;
    if (!is_like(ranked.candidate.launch, present) || plan.threads > present.threads) continue;
    if (plan.device.kind == DeviceKind::gpu && !has_gpu) continue;
    runnable.push_back(&ranked);
    plans.push_back(plan);
  }
  if (plans.empty()) job.context().warn("no candidate fits the present job, so none is measured");
  const auto runs = static_cast<int>(job.arguments().integer("repeat", 1, 1 << 16, 8));
  const auto measurements = job.timed("run", [&] {
    return autotune::measure(entries, kernel_named(job.arguments().operand(0)), plans, runs,
                             workload);
  });
  for (std::size_t i = 0; i < plans.size(); ++i) runnable[i]->measured = measurements[i];
}

void report_ranking(Job& job, const PlanSubject& subject, const Target& target,
                    const std::vector<Ranked>& ranking) {
  const autotune::Candidate& best = ranking.front().candidate;
  const bool extrapolated = std::ranges::any_of(
      ranking, [](const Ranked& ranked) { return ranked.candidate.prediction.extrapolated; });
  Json candidates = Json::array();
  for (const Ranked& ranked : ranking) candidates.push_back(to_json(ranked));
  job.result() = {{"features", to_json(subject.features)},
                  {"profile_measured", target.profile.measured},
                  {"assumptions", target.assumptions},
                  {"extrapolated", extrapolated},
                  {"candidates", candidates}};

  job.say(fmt::format("One run on {:.3g} {} and {:.3g} entries, with memory for each rank:\n",
                      subject.features.vertices,
                      kernel_named(job.arguments().operand(0)) == Kernel::bfs ? "vertices" : "rows",
                      subject.features.entries));
  job.say(table_of(ranking));
  if (job.arguments().has("vertices")) {
    job.say(
        "From its size alone, the graph is taken to be undirected and as skewed as Graph500's.");
  }
  job.say(fmt::format("It fits on {} node{}: the best needs {} of the {} that a rank has.",
                      target.nodes, target.nodes == 1 ? "" : "s",
                      format_bytes(best.prediction.memory), format_bytes(best.launch.memory)));
  if (!target.assumptions.empty())
    job.say(fmt::format("This assumes\n  {}", fmt::join(target.assumptions, "\n  ")));
  if (extrapolated) {
    job.say(
        "This extrapolates: some candidates have more threads, ranks or nodes than were measured.");
  }
  job.say("To run the best:");
  for (const LaunchLine& line : launch_lines(best, target, subject.command)) {
    job.result()[line.key] = line.text;
    job.say(fmt::format("  # {}\n  {}", line.launcher, line.text));
  }
}

void run_plan(Job& job) {
  const Arguments& arguments = job.arguments();
  const Kernel kernel = kernel_named(arguments.operand(0));
  autotune::PlanOptions requested = plan_options_from(job);
  if (kernel == Kernel::triangles) require_order_for_triangles(requested);
  requested.workload.runs = expected_runs(arguments).value_or(many_runs);
  // The others need a little less memory, but a result by them would not be worth the run.
  if (arguments.operand(0) == "graph500" && !arguments.has("measure"))
    requested.variant = requested.variant.value_or(to_string(BfsVariant::direction_optimizing));
  requested.device = autotune::requested_device(kernel, requested);
  const PlanSubject subject = subject_of(job);
  const Launch present = Launch::of(job.context());
  const Target target =
      job.timed("profile", [&] { return target_of(job, subject.features, requested, present); });

  // Rank 0 alone ranks and reports.
  const Communicator& world = job.context().world();
  std::vector<Ranked> ranking = world.together([&] {
    if (world.rank() != 0) return std::vector<Ranked>();
    return those_that_fit(target, [&](int nodes) {
      return autotune::candidates(target.profile, launches_for(arguments, target, nodes, present),
                                  subject.features, kernel, requested);
    });
  });
  if (arguments.has("measure"))
    measure(job, subject.entries.value(), present, requested.workload, ranking);
  if (world.rank() == 0) report_ranking(job, subject, target, ranking);
}

}  // namespace

Command plan_command() {
  const std::vector<Option> own{
      {"vertices", "N", "with --edges, in place of an INPUT; 1e9 and 2^30 are understood"},
      {"edges", "M", "each undirected edge counted once"},
      {"scale", "S", "for the kernel graph500"},
      {"measure", "", "also run the candidates that fit the present job"},
      {"repeat", "N", "measure N runs, or searches from N sources; 8 by default"},
  };
  return {"plan",
          {"KERNEL", "[INPUT]"},
          "Rank the ways to run a kernel, such as bfs or spmv, and say how to launch the best",
          target_options() + own + product_options() + input_options() +
              choice_options("one of the kernel's"),
          run_plan};
}

}  // namespace skerry::app
