#include "study/survey.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "skerry/error.hpp"
#include "skerry/io.hpp"
#include "study/csv.hpp"

namespace skerry::app::study {
namespace {

Subject read_subject(const Context& context, const std::string& input, const Programme& programme) {
  Entries entries = read_entries(context, input, programme.reading);
  // All inputs are studied in doubles, so that their rates compare.
  if (std::holds_alternative<Buffer<Complex>>(entries.values)) entries.values = {};
  const Summary summary = summarize(entries);
  if (summary.entries == 0) throw Unsuitable("it has no entries");
  return {std::move(entries), summary, programme.options};
}

Record describe(const Subject& subject) {
  const Index columns = subject.entries.columns;
  const Index entries = subject.summary.entries;
  return {
      {"rows", std::to_string(subject.entries.rows)},
      {"columns", std::to_string(columns)},
      {"entries", std::to_string(entries)},
      {"row_length_variation", to_cell(subject.summary.row_length_variation)},
      {"entries_per_column", to_cell(static_cast<double>(entries) / static_cast<double>(columns))}};
}

Record describe(const Planner::Choice& choice) {
  const Plan& plan = choice.plan;
  return {{"grid", to_string(plan.grid.value())},
          {"threads", std::to_string(plan.threads.value())},
          {"order", to_string(plan.order)},
          {"schedule", to_string(plan.tuning.schedule.value_or(Schedule::none))},
          {"predicted_seconds", to_cell(choice.predicted_seconds)}};
}

Record describe(const Outcome& outcome, double bandwidth) {
  const double rate = outcome.bytes / outcome.seconds;
  Record record = outcome.features;
  record.insert({{"seconds", to_cell(outcome.seconds)},
                 {"gb_per_second", to_cell(rate / 1e9)},
                 {"bandwidth_share", to_cell(rate / bandwidth)}});
  if (outcome.traversed_edges)
    record["gteps"] = to_cell(*outcome.traversed_edges / outcome.seconds / 1e9);
  return record;
}

std::string name_of(const Step& step) {
  std::string name = escaped(step.input);
  if (!step.kernel.empty()) name += ", " + step.kernel;
  return step.device.empty() ? name : fmt::format("{} {} on {}", name, step.variant, step.device);
}

}  // namespace

Survey::Survey(Context context, Programme programme, Planner planner, Journal& journal)
    : context_(std::move(context)),
      programme_(std::move(programme)),
      planner_(std::move(planner)),
      journal_(journal) {
  for (const StudiedKernel& kernel : programme_.kernels) {
    Contest contest{kernel};
    for (Processor& processor : programme_.processors) {
      if (processor.choice().kind == DeviceKind::hybrid && !kernel.has_hybrid) continue;
      for (const std::string& variant : planner_.variants(kernel, processor.choice()))
        contest.contenders.push_back({&processor, variant});
    }
    if (!contest.contenders.empty()) contests_.push_back(contest);
  }
  if (contests_.empty())
    throw Error(Fault::bad_input, "none of these kernels has such a variant on these devices");
}

bool Survey::covers(const Step& step) const {
  const auto is_its_run = [&](const Contender& contender) {
    return step.device == to_string(contender.processor->choice()) &&
           step.variant == contender.variant;
  };
  return step.kernel.empty() || std::ranges::any_of(contests_, [&](const Contest& contest) {
           return step.kernel == contest.kernel.name &&
                  (step.device.empty() || std::ranges::any_of(contest.contenders, is_its_run));
         });
}

bool Survey::is_done_with(const std::string& input) const {
  return std::ranges::all_of(
      contests_, [&](const Contest& contest) { return open_runs(input, contest).empty(); });
}

void Survey::study(const std::string& input) {
  std::optional<Subject> subject;
  Record record;
  if (!attempt({input}, record, [&] { subject = read_subject(context_, input, programme_); }))
    return;
  for (const Contest& contest : contests_) hold(contest, input, subject.value());
}

std::vector<Survey::Run> Survey::open_runs(const std::string& input, const Contest& contest) const {
  std::vector<Run> runs;
  for (const auto& [processor, variant] : contest.contenders) {
    const Step step{input, contest.kernel.name, to_string(processor->choice()), variant};
    if (!journal_.has(step)) runs.push_back({step, processor});
  }
  return runs;
}

void Survey::hold(const Contest& contest, const std::string& input, const Subject& subject) {
  const StudiedKernel& kernel = contest.kernel;
  std::vector<Run> runs = open_runs(input, contest);
  std::unique_ptr<Trial> trial;
  Record shared = describe(subject);
  const auto prepare = [&] {
    if (kernel.needs_square && subject.entries.rows != subject.entries.columns)
      throw Unsuitable("it is not square");
    trial = kernel.trial_of(subject);
    const autotune::Features features = autotune::features_of(trial->entries(), kernel.kernel);
    const Plan favourite = planner_.best(kernel, features).plan;
    shared.insert({{"locality", to_cell(features.locality)},
                   {"auto_device", to_string(favourite.device)},
                   {"auto_variant", favourite.variant}});
    for (Run& run : runs)
      run.choice = planner_.best(kernel, features, run.processor->choice(), run.step.variant);
  };
  if (runs.empty() || !attempt({input, kernel.name}, shared, prepare)) return;

  std::ranges::stable_sort(runs, {}, [](const Run& run) {
    return run.choice ? std::optional(layout_of(run.choice->plan)) : std::nullopt;
  });
  double begun = 0;
  for (const Run& run : runs) {
    context_.progress(kernel.name, begun++ / static_cast<double>(runs.size()));
    Record record = shared;
    const auto work = [&] {
      if (!trial) trial = kernel.trial_of(subject);
      const std::size_t steps_before = subject.device_steps;
      measure(*trial, run, record);
      if (run.processor->choice().kind == DeviceKind::hybrid &&
          subject.device_steps == steps_before)
        record["note"] = stayed_on_cpu;
    };
    if (attempt(run.step, record, work)) {
      journal_.add(run.step, record);
    } else if (record.at("status") == "failed") {
      trial.reset();
      run.processor->close();
    }
  }
}

void Survey::measure(Trial& trial, const Run& run, Record& record) {
  if (!run.choice) throw Unsuitable("the variant is not for such an input");
  record.merge(describe(*run.choice));
  record["device_name"] = run.processor->info().name;
  run.processor->keep_open(context_, run.choice->plan);
  const Outcome outcome = trial.run(run.choice->plan);
  if (outcome.verdict) throw Error(Fault::check_failed, *outcome.verdict);
  record.merge(describe(outcome, run.processor->bandwidth(planner_.profile())));
  record["status"] = "ok";
}

bool Survey::attempt(const Step& step, Record& record, const std::function<void()>& work) {
  journal_.begin(step);
  try {
    work();
    return true;
  } catch (const Unsuitable& reason) {
    record.insert({{"status", "skipped"}, {"note", reason.what()}});
  } catch (const Error& error) {
    record.insert({{"status", error.fault() == Fault::check_failed ? "wrong" : "failed"},
                   {"note", error.what()}});
  }
  const std::string& note = record.at("note");
  const bool names_input = step.kernel.empty() && note.find(step.input) != std::string::npos;
  if (record.at("status") != "skipped")
    context_.warn(names_input ? note : name_of(step) + ": " + note);
  journal_.add(step, record);
  return false;
}

}  // namespace skerry::app::study
