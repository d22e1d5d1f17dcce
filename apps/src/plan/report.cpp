#include "plan/report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "skerry/text.hpp"

namespace skerry::app {

std::optional<std::string> schedule_of(const Plan& plan) {
  const Schedule schedule = plan.tuning.schedule.value_or(Schedule::none);
  return schedule == Schedule::none ? std::nullopt : std::optional(to_string(schedule));
}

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
  for (const auto& [name, seconds] : prediction.parts) json["parts"][std::string(name)] = seconds;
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

}  // namespace skerry::app
