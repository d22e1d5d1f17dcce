#pragma once

#include <string>
#include <vector>

#include "skerry/read_options.hpp"
#include "study/journal.hpp"
#include "study/kernels.hpp"
#include "study/planner.hpp"
#include "study/processors.hpp"

namespace skerry::app::study {

/// What is to be run on each input.
struct Programme {
  std::vector<StudiedKernel> kernels;
  std::vector<Processor> processors;
  ReadOptions reading;
  TrialOptions options;
};

/// Takes inputs through a programme. Whatever fails gets a row that says why, and the rest goes on.
/// Every call is collective.
class Survey {
 public:
  /// Throws an Error if the programme has no run.
  Survey(Context context, Programme programme, Planner planner, Journal& journal);

  /// Whether the programme has a run that the step stands for, whatever its input.
  bool covers(const Step& step) const;
  bool is_done_with(const std::string& input) const;
  /// Does the runs that the journal lacks.
  void study(const std::string& input);

 private:
  struct Contender {
    Processor* processor;
    std::string variant;
  };
  struct Contest {
    StudiedKernel kernel;
    std::vector<Contender> contenders{};
  };
  struct Run {
    Step step;
    Processor* processor;
    std::optional<Planner::Choice> choice{};
  };

  std::vector<Run> open_runs(const std::string& input, const Contest& contest) const;
  void hold(const Contest& contest, const std::string& input, const Subject& subject);
  void measure(Trial& trial, const Run& run, Record& record);
  /// Returns whether `work` went well. If not, it adds `record` to the journal with the reason.
  bool attempt(const Step& step, Record& record, const std::function<void()>& work);

  Context context_;
  Programme programme_;
  Planner planner_;
  Journal& journal_;
  std::vector<Contest> contests_;
};

}  // namespace skerry::app::study
