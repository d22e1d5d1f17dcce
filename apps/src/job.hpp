#pragma once

#include <nlohmann/json.hpp>

#include <complex>
#include <functional>
#include <optional>
#include <string>
#include <utility>

#include "arguments.hpp"
#include "outputs.hpp"
#include "skerry/context.hpp"
#include "skerry/function_ref.hpp"
#include "skerry/plan.hpp"
#include "skerry/warm_up.hpp"
#include "stopwatch.hpp"
#include "terminal.hpp"

namespace skerry::app {

using Json = nlohmann::ordered_json;

/// On one line. Bytes that are not UTF-8, which names may have, are replaced.
std::string to_text(const Json& json);

/// A complex one has two parts.
template <class T>
Json to_number(T value) {
  if constexpr (std::is_same_v<T, std::complex<double>>) {
    return {value.real(), value.imag()};
  } else {
    return value;
  }
}

/// The `plan` object of a report, for a plan with every setting filled in.
Json to_json(const Plan& plan);

/// One run of one command on all ranks: its arguments, its clock and its report.
class Job {
 public:
  /// Refuses the outputs that cannot be written, before any work is done.
  Job(const Command& command, Arguments arguments, const Communicator& ranks, Stopwatch age);

  const Arguments& arguments() const { return arguments_; }
  const Context& context() const { return context_; }
  /// The option must be given.
  const Output& output(const std::string& option = "output") const { return outputs_.at(option); }

  /// Refuses a plan that cannot be had, and gets its device ready while the input is being read.
  const autotune::WarmUp& expect(Kernel kernel, const autotune::PlanOptions& requested) {
    return warm_up_.emplace(context_, kernel, requested);
  }

  /// Runs `work` and returns its result. The slowest rank's time is added to `seconds.<phase>`.
  template <class Work>
  auto timed(const char* phase, Work&& work) {
    if constexpr (std::is_void_v<decltype(work())>) {
      time(phase, work);
    } else {
      std::optional<decltype(work())> result;
      time(phase, [&] { result.emplace(work()); });
      return std::move(*result);
    }
  }

  /// Times `work` as `seconds.run`: once, or as the median of `--repeat` runs after a warm-up.
  /// A `reset` comes before each, and its last time is added to `seconds.prepare`.
  void timed_runs(FunctionRef<void()> work, const std::function<void()>& reset = {});

  /// Times `check`, which returns what is wrong, and throws an Error if anything is.
  void timed_check(FunctionRef<std::optional<std::string>()> check);

  /// What a summary adds to its finding under `--check`.
  const char* if_checked() const { return arguments_.has("check") ? ", checked" : ""; }

  void add_seconds(const char* phase, double seconds);
  void move_seconds(const char* from, const char* to);
  double seconds(const char* phase) const;

  /// Collective. Records what really ran, and returns a text that says so to people. The grid of a
  /// hybrid must still exist.
  std::string report_plan(const Plan& plan, const std::string& device_name);

  /// The `result` object of `--json`.
  Json& result() { return report_["result"]; }
  /// Adds a line to what is printed without `--json`.
  void say(const std::string& line) { summary_ += line + '\n'; }
  /// Prints a line of progress at once, on standard error, from one rank.
  void tell(const std::string& line);

  /// Makes `finish` throw, once it has printed the report.
  void fail_check(const std::string& reason) { failed_check_ = reason; }

  /// Writes the trace and prints the report: on standard error, if an output has standard output.
  void finish();

 private:
  void time(const char* phase, FunctionRef<void()> work);
  ContextOptions options_with_terminal();
  std::string report_shares();
  void add_up_seconds();

  Stopwatch age_;
  Arguments arguments_;
  Terminal terminal_;
  Context context_;
  Outputs outputs_;
  Json report_;
  std::string summary_;
  std::optional<std::string> failed_check_;
  std::optional<autotune::WarmUp> warm_up_;
};

}  // namespace skerry::app
