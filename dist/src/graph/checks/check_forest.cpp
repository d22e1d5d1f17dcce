// All minimum spanning forests have the same weights. So a forest is right if its edges are the
// graph's, close no cycle, and have the weights that a plain contraction of the graph takes.

#include <bit>

#include "graph/checks/arcs.hpp"
#include "skerry/forest.hpp"

namespace skerry {
namespace {

using namespace detail;

struct Weighed {
  double weight;
  Index far = unreached;
};

// In each round every vertex tosses a coin, and one with tails merges along its lightest edge if
// that leads to heads. Returns how many have merged, and a sum of hashes of those weights.
std::array<std::uint64_t, 2> contract_lightest(Verifier& verifier, const Arcs& arcs) {
  std::vector<Tuple> left;
  std::vector<double> weights;
  verifier.world().together([&] {
    for (const Arcs::Arc& arc : arcs.all()) {
      if (arc.far <= verifier.vertex_at(arc.position)) continue;
      left.emplace_back(verifier.vertex_at(arc.position), arc.far);
      weights.push_back(arc.weight);
    }
  });
  std::array<std::uint64_t, 2> sums{};
  Buffer<Index> merged_into = verifier.piece<Index>();
  for (std::size_t i = 0; i < verifier.size(); ++i) merged_into[i] = verifier.vertex_at(i);
  for (std::uint64_t round = 1; verifier.world().any(!left.empty()); ++round) {
    const auto has_heads = [&](Index vertex) { return mix(mix(round) + to_size(vertex)) % 2 == 1; };
    Buffer<Weighed> lightest = verifier.piece<Weighed>();
    std::ranges::fill(lightest, Weighed{});
    verifier.for_each<Weighed>(
        left, merged_into,
        [&](std::size_t i, Index a, Index b, auto& tell) {
          left[i] = {a, b};
          if (a != b && !has_heads(a)) tell(a, {weights[i], b});
          if (a != b && !has_heads(b)) tell(b, {weights[i], a});
        },
        [&](LocalIndex position, Weighed edge) {
          if (lightest[position].far == unreached || edge.weight < lightest[position].weight)
            lightest[position] = edge;
        });
    for (std::size_t i = 0; i < verifier.size(); ++i) {
      if (lightest[i].far == unreached || !has_heads(lightest[i].far)) continue;
      merged_into[i] = lightest[i].far;
      ++sums[0];
      sums[1] += mix(std::bit_cast<std::uint64_t>(lightest[i].weight + 0.0));
    }
    std::size_t kept = 0;
    for (std::size_t i = 0; i < left.size(); ++i) {
      left[kept] = left[i];
      weights[kept] = weights[i];
      kept += left[i].is_loop() ? 0U : 1U;
    }
    left.resize(kept);
  }
  verifier.world().sum_each<std::uint64_t>(sums);
  return sums;
}

}  // namespace

std::optional<std::string> check_forest(const Entries& edges, const Entries& forest) {
  const Communicator& world = edges.context.world();
  require(forest.rows == edges.rows && forest.columns == edges.rows,
          "a forest to check needs the graph's vertices");
  const Partition partition = Partition::dealt(edges.rows, world.size());
  Verifier verifier(edges, partition, {partition.piece_size(world.rank())});
  const Arcs of_graph(edges, partition, Arcs::Way::both);
  const Arcs of_forest(forest, partition, Arcs::Way::both, Arcs::Repeats::all);
  for (const Arcs::Arc& arc : of_forest.all()) {
    const Arcs::Arc* real = of_graph.find(arc.position, arc.far);
    if (real != nullptr && real->weight == arc.weight) continue;
    verifier.complain("the lightest edge between index {} and index {} does not weigh {}",
                      verifier.vertex_at(arc.position), arc.far, arc.weight);
  }
  if (Verdict fault = verifier.verdict()) return fault;

  const auto found = contract_lightest(verifier, of_forest);
  if (found[0] != world.sum(forest.tuples.size())) return "the forest has a cycle";
  const auto right = contract_lightest(verifier, of_graph);
  if (found[0] != right[0])
    return fmt::format("the forest has {} edges, but needs {} to span the graph", found[0],
                       right[0]);
  if (found[1] != right[1]) return "a lighter forest spans the graph";
  return std::nullopt;
}

}  // namespace skerry
