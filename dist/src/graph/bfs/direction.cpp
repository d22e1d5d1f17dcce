#include "graph/bfs/direction.hpp"

#include <algorithm>
#include <cmath>

#include "skerry/detail/arithmetic.hpp"

namespace skerry::detail {

DirectionModel::DirectionModel(const Grid& grid, const Pattern& incoming, const Pattern& outgoing,
                               std::size_t active_places, BfsSteps costs)
    : grid_(grid), costs_(costs), places_(incoming.rows.places) {
  std::vector<std::uint64_t> sums;
  for (LocalIndex begin = 0; begin < places_; begin = band_ends_.back()) {
    band_ends_.push_back(std::min(places_, round_up(begin + begin / 4 + 1, word_bits)));
    std::uint64_t edges = 0;
    for (int piece = 0; piece < incoming.rows.pieces; ++piece) {
      const Extent words{(incoming.rows.start(piece) + begin) / word_bits,
                         (band_ends_.back() - begin) / word_bits};
      const Extent slots = incoming.stored.slots_in(words);
      edges += incoming.entries_before(static_cast<LocalIndex>(slots.end())) -
               incoming.entries_before(static_cast<LocalIndex>(slots.offset));
    }
    sums.push_back(std::clamp<std::size_t>(active_places, begin, band_ends_.back()) - begin);
    sums.push_back(edges);
  }
  grid.world().sum_each(std::span(sums));
  for (std::size_t band = 0; band < band_ends_.size(); ++band) {
    bands_.push_back(
        {static_cast<double>(sums[2 * band]), static_cast<double>(sums[2 * band + 1])});
    vertices_ += bands_.back().vertices;
    edges_ += bands_.back().edges;
  }
  const auto stored = static_cast<double>(grid.world().sum(Index{outgoing.stored.size()}));
  scatter_ = std::min(1.0, stored / (stored_by_chance(bands_, grid.shape().rows) + 1));
}

std::uint64_t DirectionModel::most_thin_edges() const {
  return places_ / word_bits * to_size(grid_.world().size()) / 2 + 1;
}

bool DirectionModel::is_thin(const FrontierSize& frontier) const {
  return frontier.edges + frontier.vertices <= most_thin_edges();
}

bool DirectionModel::is_crawling(const FrontierSize& frontier) const {
  return !is_thin(frontier) && frontier.edges < frontier.earlier_edges &&
         static_cast<double>(frontier.edges + frontier.earlier_edges) < edges_ / 4;
}

// At worst a pull goes through all the edges that are left.
std::uint64_t DirectionModel::edges_worth_a_pull(const FrontierSize& frontier,
                                                 bool has_crawled) const {
  const double left = std::max(edges_ - static_cast<double>(frontier.earlier_edges), 0.0);
  return static_cast<std::uint64_t>(has_crawled ? left / 2 : edges_ / 4);
}

bool DirectionModel::will_pull_next(const FrontierSize& frontier) const {
  const bool growing = frontier.edges > 4 * frontier.earlier_edges;
  return growing && static_cast<double>(frontier.edges) > edges_ / 100;
}

Split DirectionModel::choose(const FrontierSize& frontier) const {
  return grid_.world().broadcast(cheapest(frontier), 0);
}

// If far more vertices are left than chance would leave, neighbours are being visited together.
LevelOdds DirectionModel::odds_of(const FrontierSize& frontier) const {
  const auto odds = [&](double independence) {
    return LevelOdds(edges_, static_cast<double>(frontier.edges),
                     static_cast<double>(frontier.earlier_edges), independence);
  };
  const LevelOdds by_chance = odds(1);
  double expected = 1;
  for (const DegreeBand band : bands_) expected += by_chance.unvisited(band);
  const double left =
      vertices_ - static_cast<double>(frontier.earlier_vertices + frontier.vertices);
  if (left <= 1.25 * expected) return by_chance;
  return odds(std::log(left / vertices_) / std::log(expected / vertices_));
}

Split DirectionModel::cheapest(const FrontierSize& frontier) const {
  const double sources =
      sources_met(static_cast<double>(frontier.vertices), static_cast<double>(frontier.edges),
                  grid_.shape().rows, scatter_);
  const std::size_t pulled =
      odds_of(frontier).bands_to_pull(bands_, grid_.shape().columns, sources, costs_);
  if (pulled == 0) return {};
  double pushed_edges = 0;
  for (const DegreeBand band : std::span(bands_).subspan(pulled)) pushed_edges += band.edges;
  return {band_ends_[pulled - 1], pushed_edges / (edges_ + 1)};
}

}  // namespace skerry::detail
