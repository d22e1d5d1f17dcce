#pragma once

#include "skerry/candidates.hpp"
#include "skerry/graph.hpp"

namespace skerry::autotune {

/// Times one of the graph analytics under one plan after another.
class AnalyticsTrial {
 public:
  AnalyticsTrial(const Entries& edges, Kernel kernel, int runs, const Workload& workload)
      : edges_(edges), kernel_(kernel), runs_(runs), workload_(workload) {}

  static Graph build(const Entries& edges, const Plan& plan) { return {edges, plan}; }

  /// Collective. Throws an Error if the answer does not pass its check.
  Measurement of(const Graph& graph, const Plan& plan) const;

 private:
  const Entries& edges_;
  Kernel kernel_;
  int runs_;
  Workload workload_;
};

}  // namespace skerry::autotune
