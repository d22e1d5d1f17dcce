#include "graph/routes/spur_search.hpp"

#include <algorithm>

#include "graph/routes/walk.hpp"
#include "graph/weights.hpp"
#include "skerry/sssp.hpp"

namespace skerry::detail {

Trunk::Trunk(std::vector<Index> vertices) : vertices_(std::move(vertices)) {
  positions_.reserve(vertices_.size());
  for (const Index vertex : vertices_) positions_.emplace_back(vertex, positions_.size());
  std::sort(positions_.begin(), positions_.end());
}

std::optional<std::size_t> Trunk::position_of(Index vertex) const {
  const auto next =
      std::lower_bound(positions_.begin(), positions_.end(), std::pair(vertex, std::size_t{0}));
  if (next == positions_.end() || next->first != vertex) return std::nullopt;
  return next->second;
}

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
  const Index index = vertices_.indices[vertex];
  if (vertex >= vertices_.own) return offers_.push_back({index, parent, detour});
  const std::optional<std::size_t> position = trunk_->position_of(index);
  if (position && *position + 1 < shared_) {
    visits_[vertex].detour = lowest<double>;
  } else if (index == target_ || position >= std::max(shared_, trunk_->straight_from)) {
    if (detour < best_end_.detour) best_end_ = {index, parent, detour};
  } else {
    open_.push({detour, remaining_[vertex], vertex});
  }
}

SpurSearch::Outcome SpurSearch::run(const Trunk& trunk, std::size_t shared,
                                    std::span<const Index> banned, double limit) {
  ++search_;
  open_ = {};
  trunk_ = &trunk;
  shared_ = shared;
  best_end_ = {unreached, unreached, highest<double>};
  const Index start = trunk.vertices()[shared - 1];
  if (const auto own = local_.find(start)) reach(*own, unreached, 0);
  while (true) {
    double least = highest<double>;
    if (!open_.empty()) least = open_.top().detour;
    least = world_.min(least);
    const double found = world_.min(best_end_.detour);
    if (found <= least && found < highest<double>) {
      const Index end = world_.max(best_end_.detour == found ? best_end_.vertex : unreached);
      return {found, walk_back(world_, local_.partition(), start, end, [&](LocalIndex position) {
                return visits_[vertices_.places[position]].parent;
              })};
    }
    if (least > limit || least == highest<double>) return {least, {}};
    // A rank that ran far ahead would do work that the others' offers undo.
    const double bound = vertices_.is_alone ? limit : std::min(limit, least + grain_);
    world_.together([&] { expand(bound, start, banned); });
    if (!vertices_.is_alone) pass_on_offers();
  }
}

void SpurSearch::expand(double bound, Index start, std::span<const Index> banned) {
  constexpr int most_in_a_round = 4096;
  for (int done = 0; done < most_in_a_round && !open_.empty(); ++done) {
    const Open next = open_.top();
    if (next.detour > bound || best_end_.detour <= next.detour) return;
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

std::vector<SpurSearch::Step> SpurSearch::steps_of(const Trunk& trunk) const {
  const std::span<const Index> path = trunk.vertices();
  // Only a vertex's owner fills in its step, so a sum shares it.
  std::vector<Step> steps(path.size() - 1);
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const auto own = local_.find(path[i]);
    if (!own) continue;
    Step& step = steps[i] = {0, 0, highest<double>};
    for_each_edge(*own, [&](LocalIndex other, double weight, double detour) {
      const auto position = trunk.position_of(vertices_.indices[other]);
      if (!position || *position > i + 1) {
        step.least_other = std::min(step.least_other, detour);
      } else if (*position == i + 1) {
        step = {weight, detour, step.least_other};
      }
    });
  }
  world_.sum_each(std::span(reinterpret_cast<double*>(steps.data()), 3 * steps.size()));
  return steps;
}

}  // namespace skerry::detail
