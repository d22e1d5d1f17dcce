#include "study/findings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "skerry/text.hpp"

namespace skerry::app::study {
namespace {

double seconds_of(const Record* run) {
  return parse_real("seconds", run->at("seconds"));
}

// Not a number if there are none.
double geometric_mean(const std::vector<double>& numbers) {
  double sum = 0;
  for (const double number : numbers) sum += std::log(number);
  return std::exp(sum / static_cast<double>(numbers.size()));
}

}  // namespace

Findings::Findings(const std::vector<Record>& records) {
  std::set<std::string> inputs;
  std::map<std::pair<std::string, std::string>, std::vector<const Record*>> contests;
  for (const Record& record : records) {
    inputs.insert(cell_of(record, "input"));
    ++statuses_[record.at("status")];
    if (record.at("status") != "ok") continue;
    contests[{cell_of(record, "kernel"), cell_of(record, "input")}].push_back(&record);
    all_.wins.try_emplace(cell_of(record, "device"));
  }
  inputs_ = inputs.size();
  for (const auto& [names, runs] : contests) judge(names.first, runs);
}

int Findings::count(const std::string& status) const {
  return statuses_.contains(status) ? statuses_.at(status) : 0;
}

void Findings::judge(const std::string& kernel, const std::vector<const Record*>& runs) {
  const Record* best = std::ranges::min(runs, {}, seconds_of);
  const std::string winner =
      cell_of(*best, "note") == stayed_on_cpu ? "cpu" : cell_of(*best, "device");
  const auto chosen = std::ranges::find_if(runs, [](const Record* run) {
    return cell_of(*run, "device") == cell_of(*run, "auto_device") &&
           cell_of(*run, "variant") == cell_of(*run, "auto_variant");
  });
  for (Tally* tally : {&kernels_[kernel], &all_}) {
    ++tally->wins[winner];
    if (chosen != runs.end() && runs.size() > 1)
      tally->regrets.push_back(seconds_of(*chosen) / seconds_of(best));
  }
}

Json Findings::to_json() const {
  const auto json_of = [](const Tally& tally) -> Json {
    return {{"wins", tally.wins},
            {"choices", tally.regrets.size()},
            {"regret", geometric_mean(tally.regrets)},
            {"worst_regret", tally.regrets.empty() ? NAN : std::ranges::max(tally.regrets)}};
  };
  Json json{{"inputs", inputs_}};
  for (const char* status : {"ok", "wrong", "failed", "skipped"}) json[status] = count(status);
  json.update(json_of(all_));
  Json& kernels = json["kernels"] = Json::object();
  for (const auto& [kernel, tally] : kernels_) kernels[kernel] = json_of(tally);
  return json;
}

std::string Findings::to_text() const {
  std::string text = fmt::format("{:<12}", "fastest on");
  for (const auto& device : all_.wins) text += fmt::format("{:>10}", device.first);
  text += "   regret of auto\n";
  const auto add_line = [&](const std::string& name, Tally tally) {
    text += fmt::format("{:<12}", name);
    for (const auto& device : all_.wins) text += fmt::format("{:>10}", tally.wins[device.first]);
    if (!tally.regrets.empty()) text += fmt::format("{:>17.2f}", geometric_mean(tally.regrets));
    text += '\n';
  };
  for (const auto& [kernel, tally] : kernels_) add_line(kernel, tally);
  add_line("all", all_);
  return text + fmt::format("\n{} input{}: {} right, {} wrong, {} failed, {} skipped", inputs_,
                            inputs_ == 1 ? "" : "s", count("ok"), count("wrong"), count("failed"),
                            count("skipped"));
}

}  // namespace skerry::app::study
