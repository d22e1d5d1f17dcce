#include "skerry/forest.hpp"

#include <cmath>
#include <numeric>

#include "graph/forest/across_ranks.hpp"
#include "graph/forest/method.hpp"
#include "graph/weights.hpp"
#include "operators/whole_rows.hpp"
#include "skerry/detail/parallel_sort.hpp"

namespace skerry {

using namespace detail;

Forest::Method::Method(const Graph& graph) : graph_(graph) {
  require(!graph.has_complex_weights(), "a forest needs real weights, not complex ones");
  const WeightRange range = weight_range(local_);
  const auto is_nan = [](double weight) { return std::isnan(weight); };
  if (const auto edge =
          range.is_plain ? std::nullopt : find_weight(local_, graph.ids(), is_nan, Loops::ignored))
    throw Error(Fault::bad_input, *edge + ", which is no length");
  const auto is_out_of_range = [](double weight) { return weight == 0 || std::isinf(weight); };
  if (range.lightest == range.heaviest && range.is_plain &&
      !find_weight(local_, graph.ids(), is_out_of_range))
    only_weight_ = range.lightest;
  order_vertices();
  if (vertices_.is_alone) return;

  addresses_ = addresses_of(local_, courier_);
  std::fill(&is_terminal_[vertices_.own], is_terminal_.end(), true);
  for (const BlockSide side : block_sides) {
    for (const LocalIndex v : local_.side(side).places) is_terminal_[v] = true;
  }
}

// So that ties fall alike on every plan.
void Forest::Method::order_vertices() {
  std::ranges::copy(vertices_.positions, order_.begin());
  std::ranges::copy(vertices_.places, in_order_.begin());
  if (vertices_.is_alone) return;
  const auto by_index = [&](LocalIndex a, LocalIndex b) {
    return vertices_.indices[a] < vertices_.indices[b];
  };
  LocalIndex* const ghosts = &in_order_[vertices_.own];
  std::iota(ghosts, in_order_.end(), vertices_.own);
  if (!std::is_sorted(ghosts, in_order_.end(), by_index))
    std::stable_sort(ghosts, in_order_.end(), by_index);
  std::inplace_merge(in_order_.begin(), ghosts, in_order_.end(), by_index);
  for (LocalIndex k = 0; k < vertices_.all; ++k) {
    const bool is_twin = k > 0 && !by_index(in_order_[k - 1], in_order_[k]);
    order_[in_order_[k]] = is_twin ? order_[in_order_[k - 1]] : k;
  }
}

std::vector<Forest::Method::Edge> Forest::Method::compete(
    std::vector<Edge> unsure, FunctionRef<LocalIndex(LocalIndex)> terminal_of) {
  std::vector<TreeLink> links;
  courier_.world().together([&] {
    for (const auto& [first, second, weight] : unsure) {
      links.push_back({{addresses_[terminal_of(first)], addresses_[terminal_of(second)]},
                       weight,
                       {vertices_.indices[first], vertices_.indices[second]},
                       static_cast<LocalIndex>(links.size())});
    }
  });
  const std::vector<LocalIndex> losers = engine_.rounds().communicate(
      "compete", [&] { return needless_links(courier_, vertices_.own, std::move(links)); });
  for (const LocalIndex number : losers) unsure[number].second = unsure[number].first;
  std::erase_if(unsure, [](const Edge& edge) { return edge.first == edge.second; });
  return unsure;
}

// Kruskal's method is not priced apart, so these lie between the two variants.
std::vector<OperatorUse> Forest::operators() {
  return {{.kind = Operator::advance, .calls = 20, .passes = 1, .weight_bytes = 8},
          {.kind = Operator::vertex_map, .calls = 12, .passes = 4}};
}

Forest::Forest(const Graph& graph, std::optional<ForestVariant> variant) {
  variant_ = detail::variant_by_device(variant, graph.plan().device.kind, ForestVariant::kruskal,
                                       ForestVariant::boruvka);
  method_ =
      variant_ == ForestVariant::kruskal ? forest_by_kruskal(graph) : forest_by_boruvka(graph);
}
Forest::Forest(Forest&&) noexcept = default;
Forest& Forest::operator=(Forest&&) noexcept = default;
Forest::~Forest() = default;

int Forest::run() {
  const int rounds = method_->run();
  has_run_ = true;
  return rounds;
}

Entries Forest::edges() const {
  struct Found {
    Tuple ends;
    double weight;
  };
  require(has_run_, "there is no result before the first run");
  const Graph& graph = method_->graph();
  const Communicator& world = graph.context().world();
  const Buffer<Index>& indices = graph.engine()->vertices().indices;
  const std::vector<Method::Edge> own = world.together([&] { return method_->edges(); });
  const auto found = [&](std::size_t i) {
    const auto [low, high] = std::minmax(indices[own[i].first], indices[own[i].second]);
    return Found{{low, high}, own[i].weight};
  };
  const Partition pieces = Partition::even(graph.vertices(), world.size());
  Router router(world, graph.grid().threads());
  const auto arrived = router.send(
      own.size(), [&](std::size_t i) { return pieces.owner(found(i).ends.row()); },
      [&](std::size_t i, int) { return found(i); });
  Entries forest{graph.context(), graph.vertices(), graph.vertices(), Symmetry::symmetric};
  forest.ids = graph.ids();
  world.together([&] {
    Buffer<Found> sorted(arrived);
    parallel_sort(graph.grid().threads(), std::span<Found>(sorted), [](Found a, Found b) {
      return std::pair(a.ends.row(), a.ends.column()) < std::pair(b.ends.row(), b.ends.column());
    });
    forest.tuples = Buffer<Tuple>(sorted.size());
    std::ranges::transform(sorted, forest.tuples.begin(), &Found::ends);
    std::ranges::transform(sorted, forest.values.emplace<Buffer<double>>(sorted.size()).begin(),
                           &Found::weight);
  });
  return forest;
}

Entries minimum_spanning_forest(const Graph& graph) {
  Forest forest(graph);
  forest.run();
  return forest.edges();
}

}  // namespace skerry
