#pragma once

#include <algorithm>

#include "model/kernel_model.hpp"
#include "model/weights.hpp"

namespace skerry::autotune {

/// Adds weighted terms to a prediction, and lists them there so that the weights can be fitted.
class Ledger {
 public:
  Ledger(Prediction& prediction, const Hardware& hardware)
      : prediction_(prediction), hardware_(hardware) {}

  /// The weights are those of a CPU, so a device's work goes as it is.
  void compute(const Term& term, double seconds) {
    prediction_.compute += hardware_.processor.device() == nullptr ? noted(term, seconds) : seconds;
  }

  void talk(const Term& term, double seconds) { prediction_.communication += noted(term, seconds); }

  /// So many times, the nodes wait for the slowest after a short step.
  void meet(const Term& term, double times) { talk(term, times * hardware_.jitter); }

 private:
  double noted(const Term& term, double seconds) {
    if (seconds == 0) return 0;
    std::vector<Prediction::Part>& parts = prediction_.parts;
    auto part = std::ranges::find(parts, term.name, &Prediction::Part::name);
    if (part == parts.end()) part = parts.insert(part, {term.name, 0});
    part->seconds += term.weight * seconds;
    return term.weight * seconds;
  }

  Prediction& prediction_;
  const Hardware& hardware_;
};

}  // namespace skerry::autotune
