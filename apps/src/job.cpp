#include "job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <numeric>
#include <vector>

#include "options.hpp"
#include "skerry/error.hpp"
#include "skerry/io.hpp"

namespace skerry::app {
namespace {

constexpr int most_repeats = 1'000'000;

}  // namespace

std::string to_text(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Json to_json(const Plan& plan) {
  const DeviceKind device = plan.device.kind;
  Json json{{"grid", {plan.grid.value().rows, plan.grid.value().columns}},
            {"threads", plan.threads.value()},
            {"device", device == DeviceKind::cpu      ? "cpu"
                       : device == DeviceKind::hybrid ? "hybrid"
                                                      : "opencl"},
            {"variant", plan.variant},
            {"order", to_string(plan.order)}};
  if (plan.tuning.schedule) json["schedule"] = to_string(*plan.tuning.schedule);
  return json;
}

Job::Job(const Command& command, Arguments arguments, const Communicator& ranks, Stopwatch age)
    : age_(age),
      arguments_(std::move(arguments)),
      context_(ranks, options_with_terminal()),
      outputs_(checked_outputs(context_, command, arguments_)) {
  report_ = {
      {"command", command.name},
      {"plan", {{"threads", context_.threads()}}},
      {"seconds",
       {{"start", age_.seconds()}, {"read", 0.0}, {"build", 0.0}, {"run", 0.0}, {"write", 0.0}}},
      {"peak_bytes", 0},
      {"result", Json::object()},
  };
  arguments_.integer("repeat", 1, most_repeats, 1);
}

ContextOptions Job::options_with_terminal() {
  ContextOptions options = context_options_from(arguments_);
  options.on_warning = [this](std::string_view message) { terminal_.warn(message); };
  options.on_progress = [this](std::string_view task, double fraction_done) {
    terminal_.show_progress(task, fraction_done);
  };
  return options;
}

void Job::time(const char* phase, FunctionRef<void()> work) {
  if (warm_up_ && std::string_view(phase) == "build")
    add_seconds("start", context_.time("start", [&] { warm_up_->wait_until_open(); }));
  add_seconds(phase, context_.time(phase, work));
}

void Job::timed_runs(FunctionRef<void()> work, const std::function<void()>& reset) {
  double reset_seconds = 0;
  Traffic sent;
  const auto counted_work = [&] {
    const Traffic before = context_.world().traffic();
    work();
    const Traffic after = context_.world().traffic();
    sent = {after.bytes - before.bytes, after.messages - before.messages};
  };
  const auto run_as = [&](const char* phase) {
    if (reset) reset_seconds = context_.time("prepare", reset);
    // Kernels and lists that are made at first need are preparation too.
    const double before = context_.seconds_preparing();
    const double seconds = context_.time(phase, counted_work);
    const double preparing = context_.world().max(context_.seconds_preparing() - before);
    if (preparing > 0) add_seconds("prepare", preparing);
    return std::max(seconds - preparing, 0.0);
  };
  const double warming = arguments_.has("repeat") ? run_as("warm-up") : 0;
  const auto runs = static_cast<std::size_t>(arguments_.integer("repeat", 1, most_repeats, 1));
  std::vector<double> times;
  while (times.size() < runs) {
    context_.progress("running", static_cast<double>(times.size()) / static_cast<double>(runs));
    times.push_back(run_as("run"));
  }
  if (reset) add_seconds("prepare", reset_seconds);
  report_["traffic"] = {{"bytes", context_.world().sum(sent.bytes)},
                        {"messages", context_.world().sum(sent.messages)}};
  std::sort(times.begin(), times.end());
  const double median = (times[(runs - 1) / 2] + times[runs / 2]) / 2;
  add_seconds("run", median);
  if (arguments_.has("repeat"))
    add_seconds("repeat", std::accumulate(times.begin(), times.end(), warming) - median);
}

void Job::timed_check(FunctionRef<std::optional<std::string>()> check) {
  if (const auto fault = timed("check", check))
    throw Error(Fault::check_failed, "the check failed: " + *fault);
  result()["checked"] = true;
}

void Job::add_seconds(const char* phase, double seconds) {
  report_["seconds"][phase] = this->seconds(phase) + seconds;
}

void Job::move_seconds(const char* from, const char* to) {
  add_seconds(to, seconds(from));
  report_["seconds"][from] = 0.0;
}

double Job::seconds(const char* phase) const {
  return report_["seconds"].value(phase, 0.0);
}

std::string Job::report_plan(const Plan& plan, const std::string& device_name) {
  const GridShape grid = plan.grid.value();
  const int threads = plan.threads.value();
  report_["plan"] = to_json(plan);
  report_["plan"]["device_name"] = device_name;
  if (plan.tuning.group_size) report_["plan"]["group_size"] = *plan.tuning.group_size;
  const std::string shares = plan.device.kind == DeviceKind::hybrid ? report_shares() : "";
  const Schedule schedule = plan.tuning.schedule.value_or(Schedule::none);
  return fmt::format("{}{} in {} order, grid {}, {} thread{} per rank, on {}{}", plan.variant,
                     schedule == Schedule::none ? "" : " by " + to_string(schedule),
                     to_string(plan.order), to_string(grid), threads, threads == 1 ? "" : "s",
                     device_name, shares);
}

std::string Job::report_shares() {
  const DeviceUsage usage = context_.device_usage();
  Json& shares = report_["plan"]["hybrid"] = {{"cpu_steps", usage.cpu_steps},
                                              {"device_steps", usage.device_steps},
                                              {"hand_overs", usage.hand_overs},
                                              {"bytes_copied", usage.bytes_copied}};
  if (usage.cpu_work + usage.device_work > 0) {
    const double share = usage.cpu_work / (usage.cpu_work + usage.device_work);
    shares["cpu_share"] = share;
    return fmt::format("\nthe CPU did {:.0f}% of the work", 100 * share);
  }
  return fmt::format("\nthe CPU took {} of {} steps", usage.cpu_steps,
                     usage.cpu_steps + usage.device_steps);
}

void Job::tell(const std::string& line) {
  if (context_.world().rank() == 0) terminal_.tell(line);
}

// Each part is the time of its slowest rank, so together they may exceed that of any.
void Job::add_up_seconds() {
  double parts = 0;
  for (const Json& part : report_["seconds"]) parts += part.get<double>();
  const double total = std::max(context_.world().max(age_.seconds()), parts);
  report_["seconds"]["other"] = total - parts;
  report_["seconds"]["total"] = total;
}

void Job::finish() {
  const Communicator& world = context_.world();
  if (const auto path = arguments_.text("trace")) write_trace(context_, *path);
  warm_up_.reset();
  report_["peak_bytes"] = context_.peak_memory();
  add_up_seconds();
  terminal_.clear_progress();
  world.together([&] {
    if (world.rank() != 0) return;
    const std::string text = arguments_.has("json") ? to_text(report_) + '\n' : summary_;
    const bool is_taken = std::ranges::any_of(
        outputs_, [](const auto& output) { return output.second.is_standard_output(); });
    std::FILE* const stream = is_taken ? stderr : stdout;
    // A reader that has left has had enough.
    if ((std::fputs(text.c_str(), stream) < 0 || std::fflush(stream) != 0) && errno != EPIPE)
      throw Error(Fault::resources, fmt::format("cannot write the report to standard {}",
                                                is_taken ? "error" : "output"));
  });
  if (failed_check_) throw Error(Fault::check_failed, *failed_check_);
}

}  // namespace skerry::app
