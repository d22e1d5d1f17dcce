// Colouring (Jones and Plassmann, 1993) and maximal independent sets (Luby, 1986).
//
// Both give the vertices priorities, by degree and then by a random key, and let a vertex choose
// once its earlier neighbours have. A colour is the least that none of those has, and a vertex is a
// member if none of those is. No choice is ever taken back, so the answer is that of a serial pass
// in the order of the priorities, whoever chooses when.

#include "skerry/greedy.hpp"

#include "graph/greedy/pass.hpp"

namespace skerry {

Greedy::Greedy(const Graph& graph, GreedyGoal goal)
    : pass_(graph.grid().shape().columns == 1
                ? detail::greedy_by_windows(graph.undirected(), goal)
                : detail::greedy_by_offers(graph.undirected(), goal)) {}
Greedy::Greedy(Greedy&&) noexcept = default;
Greedy& Greedy::operator=(Greedy&&) noexcept = default;
Greedy::~Greedy() = default;

int Greedy::run(std::int64_t seed) {
  return pass_->run(detail::mix(static_cast<std::uint64_t>(seed)));
}

VertexValues<Index> Greedy::choices() const {
  return pass_->choices();
}

VertexValues<Index> color(const Graph& graph, std::int64_t seed) {
  Greedy greedy(graph, GreedyGoal::coloring);
  greedy.run(seed);
  return greedy.choices();
}

VertexValues<Index> mis(const Graph& graph, std::int64_t seed) {
  Greedy greedy(graph, GreedyGoal::independent_set);
  greedy.run(seed);
  return greedy.choices();
}

}  // namespace skerry
