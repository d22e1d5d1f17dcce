#include "plan/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "skerry/text.hpp"

namespace skerry::app {
namespace {

std::optional<std::string> schedule_of(const Plan& plan) {
  const Schedule schedule = plan.tuning.schedule.value_or(Schedule::none);
  return schedule == Schedule::none ? std::nullopt : std::optional(to_string(schedule));
}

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

}  // namespace

Json to_json(const autotune::Features& features) {
  return {{"vertices", features.vertices},
          {"entries", features.entries},
          {"row_length_variation", features.degree_variation},
          {"locality", features.locality},
          {"band", features.band},
          {"growth", features.growth},
          {"directed", features.directed},
          {"columns", features.width()},
          {"run_fill", features.run_fill},
          {"block_fill", features.block_fill}};
}

Json to_json(const Ranked& ranked) {
  const auto& [launch, plan, prediction, fits] = ranked.candidate;
  Json json = to_json(plan);
  json.update({{"ranks", launch.ranks},
               {"ranks_per_node", launch.ranks_per_node},
               {"predicted_seconds", prediction.seconds()},
               {"compute_seconds", prediction.compute},
               {"communication_seconds", prediction.communication},
               {"preparation_seconds", prediction.preparation},
               {"memory_bytes", prediction.memory},
               {"extrapolated", prediction.extrapolated}});
  if (const auto& measured = ranked.measured) {
    json.update({{"measured_seconds", measured->seconds},
                 {"bytes_sent", measured->bytes_sent},
                 {"messages_sent", measured->messages_sent},
                 {"imbalance", measured->imbalance}});
  }
  return json;
}

std::string table_of(const std::vector<Ranked>& ranking) {
  constexpr std::size_t best_few = 12;
  const bool any_measured = std::ranges::any_of(
      ranking, [](const Ranked& ranked) { return ranked.measured.has_value(); });
  const auto line = [](const auto&... cells) {
    std::string text =
        fmt::format("{:>9} {:>7} {:<8} {:<20} {:<7} {:>9} {:>9} {:>9} {:>9} {:>9}", cells...);
    return text.erase(text.find_last_not_of(' ') + 1) + '\n';
  };
  std::string table = line("grid", "threads", "device", "variant", "order", "compute", "comm.",
                           "memory", "predicted", any_measured ? "measured" : "");
  std::size_t hidden = 0;
  for (std::size_t i = 0; i < ranking.size(); ++i) {
    const auto& [candidate, measured] = ranking[i];
    if (i >= best_few && !measured) {
      ++hidden;
      continue;
    }
    const Plan& plan = candidate.plan;
    const autotune::Prediction& predicted = candidate.prediction;
    table += line(to_string(plan.grid.value()), plan.threads.value(), to_string(plan.device),
                  plan.variant + (schedule_of(plan) ? '+' + *schedule_of(plan) : ""),
                  to_string(plan.order), format_seconds(predicted.compute),
                  format_seconds(predicted.communication), format_bytes(predicted.memory),
                  format_seconds(predicted.seconds()),
                  measured ? format_seconds(measured->seconds) : "");
  }
  if (hidden > 0) table += fmt::format("and {} slower ones, which --json lists\n", hidden);
  return table;
}

LaunchLines launch_lines(const autotune::Candidate& candidate, const autotune::Profile& profile,
                         std::vector<std::string> words) {
  const auto& [launch, plan, prediction, fits] = candidate;
  words.insert(words.end(),
               {"--grid", to_string(plan.grid.value()), "--threads",
                std::to_string(plan.threads.value()), "--device", to_string(plan.device),
                "--variant", plan.variant, "--order", to_string(plan.order)});
  if (const auto schedule = schedule_of(plan)) words.insert(words.end(), {"--schedule", *schedule});
  std::string command = "skerry";
  for (const std::string& word : words) command += ' ' + for_shell(word);

  const autotune::Topology& topology = profile.machine.topology;
  const int gpus = profile.gpus();
  const std::string request =
      plan.device.kind == DeviceKind::cpu || gpus == 0
          ? ""
          : fmt::format(" --gpus-per-node {}", std::min(gpus, launch.ranks_per_node));
  const int cores = std::max(1, launch.cores / launch.ranks_per_node);
  std::string binding = fmt::format("--map-by ppr:{}:node:PE={}", launch.ranks_per_node, cores);
  if (topology.processors > topology.cores && launch.cores > topology.cores) {
    binding += " --use-hwthread-cpus";
  }
  if (launch.ranks_per_node > launch.cores) binding = "--oversubscribe --bind-to none";
  return {fmt::format("mpirun -np {} {} {}", launch.ranks, binding, command),
          fmt::format("srun --nodes {} --ntasks {} --cpus-per-task {}{} {}",
                      (launch.ranks - 1) / launch.ranks_per_node + 1, launch.ranks, cores, request,
                      command)};
}

}  // namespace skerry::app
