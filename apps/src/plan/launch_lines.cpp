#include "plan/launch_lines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "plan/report.hpp"

namespace skerry::app {
namespace {

std::string for_shell(const std::string& word) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("-_./:=,+").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? "'\\''" : std::string(1, c);
  return quoted + "'";
}

std::string command_for(const Plan& plan, std::vector<std::string> words) {
  words.insert(words.end(),
               {"--grid", to_string(plan.grid.value()), "--threads",
                std::to_string(plan.threads.value()), "--device", to_string(plan.device),
                "--variant", plan.variant, "--order", to_string(plan.order)});
  if (const auto schedule = schedule_of(plan)) words.insert(words.end(), {"--schedule", *schedule});
  std::string command = "skerry";
  for (const std::string& word : words) command += ' ' + for_shell(word);
  return command;
}

// What each launcher is to bring about.
struct Placement {
  int ranks;
  int ranks_per_node;
  int cores;  // For each rank, or 0 if the ranks outnumber them.
  int gpus;
  const Target& target;

  std::string open_mpi() const {
    const std::string start = fmt::format("mpirun -np {}", ranks);
    if (cores == 0) return start + " --oversubscribe --bind-to none";
    // From version 5 on, it refuses to bind a rank to the cores of two sockets.
    const bool spans_sockets = target.cores_per_socket % cores != 0;
    return fmt::format("{} --map-by ppr:{}:node{}{}", start, ranks_per_node,
                       spans_sockets ? " --bind-to none" : fmt::format(":PE={}", cores),
                       target.counts_hardware_threads ? " --use-hwthread-cpus" : "");
  }

  std::string mpich() const {
    const char* unit = target.counts_hardware_threads ? "hwthread" : "core";
    return fmt::format("mpiexec -n {} -ppn {} -bind-to {}", ranks, ranks_per_node,
                       cores == 0 ? "none" : fmt::format("{}:{}", unit, cores));
  }

  // Its sizes count hardware threads, of which it knows best.
  std::string intel_mpi() const {
    return fmt::format("mpiexec -n {} -ppn {} -genv {}", ranks, ranks_per_node,
                       cores == 0 ? "I_MPI_PIN=0" : "I_MPI_PIN_DOMAIN=auto:compact");
  }

  // Without the hint, the site's settings decide whether its CPUs are cores or hardware threads.
  std::string slurm() const {
    const std::string shares =
        cores == 0 ? "--overcommit"
                   : fmt::format("--ntasks-per-node {} --cpus-per-task {} --hint {}multithread",
                                 ranks_per_node, cores, target.counts_hardware_threads ? "" : "no");
    return fmt::format("srun --nodes {} --ntasks {} {}{}", (ranks - 1) / ranks_per_node + 1, ranks,
                       shares, gpus == 0 ? "" : fmt::format(" --gpus-per-node {}", gpus));
  }
};

}  // namespace

std::vector<LaunchLine> launch_lines(const autotune::Candidate& candidate, const Target& target,
                                     std::vector<std::string> words) {
  const auto& [launch, plan, prediction, fits] = candidate;
  const int gpus = plan.device.kind == DeviceKind::cpu ? 0 : target.profile.gpus_on_node();
  const Placement placement{launch.ranks, launch.ranks_per_node,
                            launch.cores / launch.ranks_per_node,
                            std::min(gpus, launch.ranks_per_node), target};
  const std::string command = ' ' + command_for(plan, std::move(words));
  return {{"mpirun", "Open MPI", placement.open_mpi() + command},
          {"mpich", "MPICH", placement.mpich() + command},
          {"intel_mpi", "Intel MPI", placement.intel_mpi() + command},
          {"srun", "Slurm", placement.slurm() + command}};
}

}  // namespace skerry::app
