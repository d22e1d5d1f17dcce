#pragma once

#include "call.hpp"
#include "skerry/autotune.hpp"

namespace skerry::python {

/// How a call is to run, in the command's spellings. What is absent is left to the autotuner.
struct Settings {
  std::optional<std::string> device{};
  std::optional<std::string> grid{};
  std::optional<int> threads{};
  std::optional<std::string> variant{};
  std::optional<std::string> order{};
  std::optional<double> runs{};
  bool check = false;

  autotune::PlanOptions requested() const {
    autotune::PlanOptions options{.threads = threads, .variant = variant, .may_probe = true};
    if (device) options.device = parse_device(*device);
    if (grid) options.grid = parse_grid(*grid);
    if (order) options.order = parse_order(*order);
    options.workload.runs = runs.value_or(1);
    return options;
  }

  template <class Variant>
  std::optional<Variant> variant_by(Variant (*parse)(std::string_view)) const {
    return variant ? std::optional(parse(*variant)) : std::nullopt;
  }
};

/// Figures by name, which become a dict.
using Report = std::map<std::string, std::variant<bool, Index, double, std::string>>;

inline Report report_of(const Plan& plan) {
  return {{"device", to_string(plan.device)},
          {"grid", to_string(plan.grid.value_or(GridShape{}))},
          {"threads", Index{plan.threads.value_or(1)}},
          {"variant", plan.variant},
          {"order", to_string(plan.order)}};
}

}  // namespace skerry::python
