#include "graph/routes/spur_search.hpp"

#include <unordered_map>

#include "graph/routes/walk.hpp"
#include "graph/weights.hpp"
#include "skerry/sssp.hpp"

namespace skerry::detail {

SpurSearch::SpurSearch(Graph reversed, bool has_negative, Index target)
    : reversed_(std::move(reversed)), target_(target) {
  Sssp search(reversed_,
              {.variant = has_negative ? SsspVariant::bellman_ford : SsspVariant::delta_stepping});
  search.run(target);
  const SearchTree<> tree = search.tree();
  world_.together([&] {
    remaining_ = Buffer<double>(vertices_.all);
    visits_ = Buffer<Visit>(vertices_.all);
  });
  in_batches(world_, 1, vertices_.all, [&](std::size_t first, std::size_t count) {
    router_.fetch(
        tree.partition, tree.distances.piece.data(),
        [&](std::size_t i) { return vertices_.indices[first + i]; },
        std::span(remaining_.data() + first, count));
  });
  own_target_ = local_.find(target);
  grain_ = choose_bucket_width(local_);
}

// Calls `visit(neighbor, weight, detour)` for the edges by which the target can be reached.
template <class Visitor>
void SpurSearch::for_each_edge(LocalIndex vertex, Visitor visit) const {
  const auto* weights = edges_.weights<double>(vertex);
  for (const LocalIndex other : edges_.neighbors(vertex)) {
    const double weight = weights != nullptr ? *weights++ : 1;
    const double through = weight + remaining_[other];
    if (weight < highest<double> && remaining_[other] < highest<double>)
      visit(other, weight, std::clamp(through - remaining_[vertex], 0.0, longest_detour));
  }
}

double SpurSearch::detour_to(LocalIndex vertex) const {
  if (visits_[vertex].search != search_) return highest<double>;
  return visits_[vertex].detour;
}

void SpurSearch::reach(LocalIndex vertex, Index parent, double detour) {
  if (detour >= detour_to(vertex)) return;
  visits_[vertex] = {search_, detour, parent};
  if (vertex < vertices_.own) {
    open_.push({detour, remaining_[vertex], vertex});
  } else {
    offers_.push_back({vertices_.indices[vertex], parent, detour});
  }
}

SpurSearch::Outcome SpurSearch::run(std::span<const Index> root, std::span<const Index> banned,
                                    double limit) {
  ++search_;
  open_ = {};
  for (const Index vertex : root.first(root.size() - 1)) {
    if (const auto own = local_.find(vertex)) visits_[*own] = {search_, lowest<double>, unreached};
  }
  if (const auto own = local_.find(root.back())) reach(*own, unreached, 0);
  while (true) {
    double least = highest<double>;
    if (!open_.empty()) least = open_.top().detour;
    least = world_.min(least);
    const double found = world_.min(own_target_ ? detour_to(*own_target_) : highest<double>);
    if (found <= least && found < highest<double>) {
      return {found,
              walk_back(world_, local_.partition(), root.back(), target_, [&](LocalIndex position) {
                return visits_[vertices_.places[position]].parent;
              })};
    }
    if (least > limit || least == highest<double>) return {least, {}};
    // A rank that ran far ahead would do work that the others' offers undo.
    const double bound = vertices_.is_alone ? limit : std::min(limit, least + grain_);
    world_.together([&] { expand(bound, root.back(), banned); });
    if (!vertices_.is_alone) pass_on_offers();
  }
}

void SpurSearch::expand(double bound, Index start, std::span<const Index> banned) {
  constexpr int most_in_a_round = 4096;
  for (int done = 0; done < most_in_a_round && !open_.empty(); ++done) {
    const Open next = open_.top();
    if (next.detour > bound || (own_target_ && detour_to(*own_target_) <= next.detour)) return;
    open_.pop();
    if (next.detour > detour_to(next.vertex)) continue;
    const Index index = vertices_.indices[next.vertex];
    for_each_edge(next.vertex, [&](LocalIndex other, double, double detour) {
      if (index != start || std::ranges::count(banned, vertices_.indices[other]) == 0)
        reach(other, index, add_detours(next.detour, detour));
    });
  }
}

void SpurSearch::pass_on_offers() {
  const auto arrived = router_.send(
      offers_.size(), [&](std::size_t i) { return local_.partition().owner(offers_[i].vertex); },
      [&](std::size_t i, int) { return offers_[i]; });
  offers_.clear();
  for (const Offer& offer : arrived)
    reach(local_.find(offer.vertex).value_or(0), offer.parent, offer.detour);
}

std::vector<SpurSearch::Step> SpurSearch::steps_of(std::span<const Index> path) const {
  std::unordered_map<Index, std::size_t> positions;
  for (std::size_t i = 0; i < path.size(); ++i) positions[path[i]] = i;
  // Only a vertex's owner fills in its step, so a sum shares it.
  std::vector<Step> steps(path.size() - 1);
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const auto own = local_.find(path[i]);
    if (!own) continue;
    Step& step = steps[i] = {0, 0, highest<double>};
    for_each_edge(*own, [&](LocalIndex other, double weight, double detour) {
      const auto position = positions.find(vertices_.indices[other]);
      if (position == positions.end() || position->second > i + 1) {
        step.least_other = std::min(step.least_other, detour);
      } else if (position->second == i + 1) {
        step = {weight, detour, step.least_other};
      }
    });
  }
  world_.sum_each(std::span(reinterpret_cast<double*>(steps.data()), 3 * steps.size()));
  return steps;
}

}  // namespace skerry::detail
