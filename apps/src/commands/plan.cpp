#include <fmt/format.h>

#include <algorithm>

#include "options.hpp"
#include "plan/report.hpp"
#include "plan/subject.hpp"
#include "plan_options.hpp"
#include "skerry/candidates.hpp"
#include "skerry/error.hpp"
#include "skerry/text.hpp"

namespace skerry::app {
namespace {

using autotune::Launch;

bool is_like(const Launch& a, const Launch& b) {
  return a.ranks == b.ranks && a.ranks_per_node == b.ranks_per_node;
}

// The cluster that the options name, or else the profile's. To be measured, a launch must be the
// present one.
std::vector<Launch> launches_for(const Arguments& arguments, const autotune::Profile& profile,
                                 const Launch& present) {
  const auto count = [&](const char* option, int most, int fallback) {
    return static_cast<int>(arguments.integer(option, 1, most, fallback));
  };
  const bool named = arguments.has("profile");
  const double memory =
      named ? static_cast<double>(profile.node_memory) : present.memory * present.ranks_per_node;
  std::vector<Launch> launches =
      Launch::all_on(count("nodes", 1 << 24, profile.machine.nodes),
                     count("cores-per-node", 1 << 12, profile.machine.topology.processors), memory);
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
  const bool names_cluster = named || arguments.has("nodes") || arguments.has("cores-per-node");
  if (!has_present && (measures || !names_cluster)) launches.push_back(present);
  return launches;
}

std::vector<Ranked> those_that_fit(const std::vector<autotune::Candidate>& candidates) {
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
  throw Error(Fault::resources, fmt::format("no plan fits: {}; give more --nodes", reason));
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

void report_ranking(Job& job, const PlanSubject& subject, const autotune::Profile& profile,
                    const std::vector<Ranked>& ranking) {
  const autotune::Candidate& best = ranking.front().candidate;
  const LaunchLines lines = launch_lines(best, profile, subject.command);
  const bool extrapolated = std::ranges::any_of(
      ranking, [](const Ranked& ranked) { return ranked.candidate.prediction.extrapolated; });
  Json candidates = Json::array();
  for (const Ranked& ranked : ranking) candidates.push_back(to_json(ranked));
  job.result() = {{"features", to_json(subject.features)},
                  {"profile_measured", profile.measured},
                  {"extrapolated", extrapolated},
                  {"candidates", candidates},
                  {"mpirun", lines.mpirun},
                  {"srun", lines.srun}};

  job.say(fmt::format("One run on {:.3g} {} and {:.3g} entries, with memory for each rank:\n",
                      subject.features.vertices,
                      kernel_named(job.arguments().operand(0)) == Kernel::bfs ? "vertices" : "rows",
                      subject.features.entries));
  job.say(table_of(ranking));
  if (job.arguments().has("vertices")) {
    job.say(
        "From its size alone, the graph is taken to be undirected and as skewed as Graph500's.");
  }
  if (!profile.measured)
    job.say("These are typical figures; `skerry tune` measures this machine's own.");
  if (extrapolated) {
    job.say(
        "This extrapolates: some candidates have more threads, ranks or nodes than were measured.");
  }
  job.say(fmt::format("To run the best:\n  {}\n  {}", lines.mpirun, lines.srun));
}

void run_plan(Job& job) {
  const Arguments& arguments = job.arguments();
  const Kernel kernel = kernel_named(arguments.operand(0));
  autotune::PlanOptions requested = plan_options_from(job);
  if (kernel == Kernel::triangles) require_order_for_triangles(requested);
  requested.workload.runs = expected_runs(arguments).value_or(many_runs);
  requested.device = autotune::requested_device(kernel, requested);
  const PlanSubject subject = subject_of(job);
  const autotune::Profile profile = job.timed(
      "profile", [&] { return autotune::profile_for(job.context(), subject.features, requested); });

  // Rank 0 alone ranks and reports.
  const Communicator& world = job.context().world();
  const Launch present = Launch::of(job.context());
  std::vector<Ranked> ranking = world.together([&] {
    if (world.rank() != 0) return std::vector<Ranked>();
    return those_that_fit(autotune::candidates(profile, launches_for(arguments, profile, present),
                                               subject.features, kernel, requested));
  });
  if (arguments.has("measure"))
    measure(job, subject.entries.value(), present, requested.workload, ranking);
  if (world.rank() == 0) report_ranking(job, subject, profile, ranking);
}

}  // namespace

Command plan_command() {
  const std::vector<Option> own{
      {"nodes", "N", "plan for so many nodes; the profile's by default"},
      {"cores-per-node", "K", "and so many cores on each"},
      {"vertices", "N", "with --edges, in place of an INPUT; 1e9 and 2^30 are understood"},
      {"edges", "M", "each undirected edge counted once"},
      {"scale", "S", "for the kernel graph500"},
      {"measure", "", "also run the candidates that fit the present job"},
      {"repeat", "N", "measure N runs, or searches from N sources; 8 by default"},
  };
  return {"plan",
          {"KERNEL", "[INPUT]"},
          "Rank the ways to run a kernel, such as bfs or spmv, and say how to launch the best",
          own + product_options() + input_options() + choice_options("one of the kernel's"),
          run_plan};
}

}  // namespace skerry::app
