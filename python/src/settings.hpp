#pragma once

#include <fmt/format.h>

#include "call.hpp"
#include "skerry/plan_words.hpp"

namespace skerry::python {

/// How a call is to run, in the command's spellings. What is absent is left to the autotuner.
struct Settings {
  std::optional<int> threads{};
  std::optional<std::string> variant{};
  std::optional<double> runs{};
  bool check = false;
  std::map<std::string, std::string> others{};  ///< By the names of the command's options.

  /// Collective. Only a `kernel` that is named can have a schedule.
  autotune::PlanOptions requested(const Context& context, std::optional<Kernel> kernel = {}) const {
    autotune::PlanOptions options = parsed(kernel);
    options.threads = threads;
    options.workload.runs = runs.value_or(1);
    if (const auto path = choice("profile"))
      options.profile = autotune::read_profile(context, *path);
    return options;
  }

  /// The one that is named, or that a finer setting belongs to.
  std::optional<std::string> implied_variant() const { return parsed({}).variant; }

  template <class Variant>
  std::optional<Variant> variant_by(Variant (*parse)(std::string_view)) const {
    const std::optional<std::string> name = implied_variant();
    return name ? std::optional(parse(*name)) : std::nullopt;
  }

  /// Equal for the settings that lead to the same plan.
  std::string key() const {
    std::string text =
        fmt::format("{}|{}|{}", threads.value_or(0), variant.value_or(""), runs.value_or(0));
    for (const auto& [option, value] : others) text += fmt::format("|{}={}", option, value);
    return text;
  }

  std::optional<std::string> choice(const std::string& option) const {
    if (option == "variant") return variant;
    return others.contains(option) ? std::optional(others.at(option)) : std::nullopt;
  }

  autotune::PlanOptions parsed(std::optional<Kernel> kernel) const {
    return autotune::parse_plan_options([&](const std::string& option) { return choice(option); },
                                        kernel);
  }
};

/// Figures by name, which become a dict.
using Report = std::map<std::string, std::variant<bool, Index, double, std::string>>;

inline Report report_of(const Plan& plan) {
  return {{"device", to_string(plan.device)},
          {"schedule", to_string(plan.tuning.schedule.value_or(Schedule::none))},
          {"grid", to_string(plan.grid.value_or(GridShape{}))},
          {"threads", Index{plan.threads.value_or(1)}},
          {"variant", plan.variant},
          {"order", to_string(plan.order)}};
}

}  // namespace skerry::python
