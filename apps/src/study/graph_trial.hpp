#pragma once

#include "skerry/graph.hpp"
#include "study/trial.hpp"

namespace skerry::app::study {

/// What the trials of the graph algorithms share. They leave the weights out.
class GraphTrial : public Trial {
 public:
  GraphTrial(const Subject& subject, bool undirected)
      : subject_(subject), edges_(subject.pattern(undirected)) {}

  const Entries& entries() const final { return edges_; }

 protected:
  // In each of its `passes`, a plain kernel reads an index for an edge, and for a vertex an offset
  // and a result.
  Outcome outcome(double seconds, Verdict verdict, double edges, double passes,
                  Index rounds) const {
    const double by_vertex =
        static_cast<double>(edges_.rows) * (sizeof(LocalIndex) + sizeof(Index));
    return {seconds,
            std::move(verdict),
            passes * (edges * sizeof(LocalIndex) + by_vertex),
            passes * edges,
            {{"iterations", std::to_string(rounds)}}};
  }

  const Subject& subject_;
  Entries edges_;
  Layout<Graph> layout_;
  Referee referee_{edges_.context.world()};
};

}  // namespace skerry::app::study
