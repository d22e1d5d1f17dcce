// Core numbers, by peeling in parallel (Kabir and Madduri, 2017).
//
// For rising k, the vertices with at most k neighbours left go, and each neighbour that stays loses
// one. Those that fall to k that way go next. A vertex's count stops at the k at which it goes, so
// the counts end as the core numbers.

#include "skerry/cores.hpp"

#include "operators/last_result.hpp"
#include "skerry/operators.hpp"

namespace skerry {

class Cores::Peeling {
 public:
  explicit Peeling(const Graph& graph) : graph_(graph.undirected()) {}

  Index run() {
    neighbor_reduce<Reduction::sum>(edges_, SKERRY_EDGE((), { return from != to; }),
                                    SKERRY_VERTEX((left_), { left_[v] = value; }));
    Index rounds = 0;
    for (Frontier staying = graph_; !staying.empty();) {
      const auto gone = static_cast<double>(graph_.vertices() - staying.size());
      graph_.context().progress("peeling", gone / static_cast<double>(graph_.vertices()));
      const auto k = static_cast<int>(
          reduce<Reduction::min>(staying, SKERRY_VERTEX((left_), { return left_[v]; })));
      const auto stays = SKERRY_VERTEX((left_, k), { return peek(left_[v]) > k; });
      const auto goes = SKERRY_VERTEX((left_, k), {
        if (left_[v] > k) return false;
        left_[v] = k;
        return true;
      });
      for (Frontier going = filter(staying, goes); !going.empty(); ++rounds) {
        const Frontier touched =
            advance(edges_, going, sum_into(left_), SKERRY_EDGE((), { return -1; }), stays);
        going = filter(touched, goes);
      }
      staying = filter(staying, stays);
    }
    numbers_.keep(SKERRY_VERTEX((left_), { return left_[v]; }));
    return rounds;
  }

  VertexValues<Index> numbers() { return numbers_.take(); }

 private:
  Graph graph_;
  Edges<> edges_{graph_};
  VertexArray<int> left_{graph_};
  detail::LastResult<Index> numbers_{graph_};
};

// Each edge is met once from either end. The shells of a real network take dozens of rounds each.
std::vector<OperatorUse> Cores::operators() {
  return {{.kind = Operator::neighbor_reduce, .calls = 1},
          {.kind = Operator::advance, .calls = 300, .calls_per_level = 1},
          {.kind = Operator::vertex_map, .calls = 400, .calls_per_level = 1, .passes = 20}};
}

Cores::Cores(const Graph& graph) : peeling_(std::make_unique<Peeling>(graph)) {}
Cores::Cores(Cores&&) noexcept = default;
Cores& Cores::operator=(Cores&&) noexcept = default;
Cores::~Cores() = default;

Index Cores::run() {
  return peeling_->run();
}

VertexValues<Index> Cores::numbers() const {
  return peeling_->numbers();
}

VertexValues<Index> cores(const Graph& graph) {
  Cores peeling(graph);
  peeling.run();
  return peeling.numbers();
}

}  // namespace skerry
