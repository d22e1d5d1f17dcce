#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "options.hpp"
#include "plan_options.hpp"
#include "skerry/error.hpp"
#include "skerry/text.hpp"
#include "study/csv.hpp"
#include "study/findings.hpp"
#include "study/inputs.hpp"
#include "study/origins.hpp"
#include "study/survey.hpp"

namespace skerry::app {
namespace {

using namespace study;

std::string kernel_names() {
  std::vector<const char*> names(studied_kernels.size());
  std::ranges::transform(studied_kernels, names.begin(), &StudiedKernel::name);
  return fmt::format("{}", fmt::join(names, ", "));
}

std::vector<StudiedKernel> kernels_from(const Arguments& arguments) {
  if (!arguments.has("kernels")) return {studied_kernels.begin(), studied_kernels.end()};
  std::vector<StudiedKernel> kernels;
  for (const std::string& name : arguments.list("kernels")) {
    const auto* kernel = std::ranges::find(studied_kernels, name, &StudiedKernel::name);
    if (kernel == studied_kernels.end()) {
      throw Error(Fault::bad_input,
                  fmt::format("a study has no kernel '{}'; choose among {}", name, kernel_names()));
    }
    kernels.push_back(*kernel);
  }
  return kernels;
}

std::vector<DeviceChoice> devices_from(const Job& job, const autotune::PlanOptions& requested) {
  const bool listed = job.arguments().choice("devices").has_value();
  if (listed && requested.device)
    throw Error(Fault::bad_input, "give --device or --devices, not both");
  if (requested.device) return {*requested.device};
  if (!listed) return sensible_devices(job.context());
  std::vector<DeviceChoice> devices;
  for (const std::string& name : job.arguments().list("devices"))
    devices.push_back(parse_device(name));
  return devices;
}

Programme programme_from(const Job& job, const autotune::PlanOptions& requested) {
  const Arguments& arguments = job.arguments();
  Programme programme{kernels_from(arguments), {}, read_options_from(arguments), {}};
  if (arguments.has("repeat"))
    programme.options.repeats = arguments.integer("repeat", 1, 1'000'000);
  if (const auto terms = arguments.text("max-terms"))
    programme.options.most_terms = parse_count("--max-terms", *terms, 0x1p62);
  Grid::completed({.grid = requested.grid}, job.context());
  for (const DeviceChoice device : devices_from(job, requested)) {
    Processor processor(job.context(), device, requested.limits);
    if (std::ranges::count(programme.processors, processor.choice(), &Processor::choice) == 0)
      programme.processors.push_back(std::move(processor));
  }
  return programme;
}

std::vector<std::string> inputs_from(const Job& job, const std::string& folder) {
  const Arguments& arguments = job.arguments();
  std::vector<std::string> operands;
  if (arguments.has("built-in")) operands = built_in_inputs();
  for (std::size_t i = 0; i < arguments.operand_count(); ++i)
    operands.push_back(arguments.operand(i));
  if (operands.empty()) throw Error(Fault::bad_input, "give some INPUT, or --built-in");
  std::vector<std::string> inputs = list_inputs(job.context().world(), operands, folder);
  if (inputs.empty()) throw Error(Fault::bad_input, operands.front() + " holds no files to study");
  return inputs;
}

// Those that change what a row measures.
std::string telling_options(const Arguments& arguments) {
  std::string text;
  for (const Option& option : input_options()) {
    if (arguments.has(option.name))
      text += fmt::format(" --{} {}", option.name, arguments.text(option.name).value_or(""));
  }
  for (const char* name : {"grid", "threads", "order"}) {
    if (const auto choice = arguments.choice(name)) text += fmt::format(" --{} {}", name, *choice);
  }
  return text;
}

void go_through(Job& job, Survey& survey, std::vector<std::string> inputs) {
  const std::size_t all = inputs.size();
  std::size_t done =
      std::erase_if(inputs, [&](const std::string& input) { return survey.is_done_with(input); });
  if (done > 0) job.tell(fmt::format("resuming: {} of {} inputs are done", done, all));
  for (const std::string& input : inputs) {
    job.tell(fmt::format("[{}/{}] {}", ++done, all, escaped(input)));
    job.timed("run", [&] { survey.study(input); });
  }
}

void report_study(Job& job, const Journal& journal, const std::string& folder) {
  const Findings findings(journal.records());
  if (findings.count("ok") + findings.count("wrong") == 0 && findings.count("failed") > 0)
    throw Error(Fault::bad_input, "nothing could be studied; the reasons are in " + journal.path());
  job.result() = findings.to_json();
  job.result()["file"] = journal.path();
  job.say(findings.to_text());
  job.say(fmt::format("saved as {}; `skerry-plot {}` draws it", journal.path(), folder));
  if (findings.count("wrong") > 0)
    job.fail_check("some answers are wrong; they are marked in " + journal.path());
}

std::string folder_from(const Job& job) {
  std::string folder = job.arguments().required("output");
  if (folder == "-") throw Error(Fault::bad_input, "a study needs a folder for its --output");
  const Output profile = output_at(job.context(), folder + "/profile.json");
  const bool clashes = job.arguments().has("trace") && collide(job.output("trace"), profile);
  if (job.context().world().broadcast(clashes, 0))
    throw Error(Fault::bad_input, "--trace names the study's own profile.json");
  return folder;
}

void run_study(Job& job) {
  const std::string folder = folder_from(job);
  autotune::PlanOptions requested = plan_options_from(job);
  Programme programme = programme_from(job, requested);
  const std::vector<std::string> inputs = inputs_from(job, folder);

  Journal journal(job.context(), folder);
  note_origins(job.context(), journal, folder, inputs, telling_options(job.arguments()));
  if (!requested.profile)
    requested.profile = job.timed("profile", [&] { return profile_in(job.context(), folder); });
  Survey survey(job.context(), std::move(programme), Planner(job.context(), requested), journal);
  journal.take_up([&](const Step& step) {
    return job.arguments().has("retry") && survey.covers(step) &&
           std::ranges::count(inputs, step.input) > 0;
  });
  go_through(job, survey, inputs);
  journal.rest();
  report_study(job, journal, folder);
}

}  // namespace

Command study_command() {
  const std::vector<Option> own{
      {"output", "DIR", "keep study.csv there; a study that is there already goes on"},
      {"built-in", "", "study a dozen generated inputs, which takes a few minutes"},
      {"kernels", "LIST", "some of " + kernel_names() + "; all by default"},
      {"devices", "LIST", "such as cpu,gpu,hybrid; all that there are by default"},
      {"repeat", "N", "time N runs after a warm-up; by default more, the quicker they are"},
      {"max-terms", "N", "skip spgemm where the square has more terms; 1e8 by default"},
      {"retry", "", "try those of these runs again whose rows are not ok"},
  };
  return {
      .name = "study",
      .operands = {"[INPUT ...]"},
      .summary = "Time and check every kernel, variant and device on files, folders and generators",
      .options = own + input_options() + choice_options("the only one to run,"),
      .run = run_study};
}

}  // namespace skerry::app
