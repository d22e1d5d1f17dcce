#pragma once

#include <map>
#include <string>
#include <vector>

#include "job.hpp"
#include "study/table.hpp"

namespace skerry::app::study {

/// What a study's rows come to: how each device fares, and how well `auto` chooses.
class Findings {
 public:
  explicit Findings(const std::vector<Record>& records);

  /// The rows that have a status.
  int count(const std::string& status) const;

  Json to_json() const;
  std::string to_text() const;

 private:
  struct Tally {
    std::map<std::string, int> wins;  // By device.
    std::vector<double> regrets;      // The time of `auto`'s choice over the best.
  };

  void judge(const std::string& kernel, const std::vector<const Record*>& runs);

  std::size_t inputs_;
  std::map<std::string, int> statuses_;
  std::map<std::string, Tally> kernels_;
  Tally all_;
};

}  // namespace skerry::app::study
