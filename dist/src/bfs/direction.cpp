#include "bfs/direction.hpp"

#include <algorithm>
#include <cmath>

#include "skerry/detail/arithmetic.hpp"

namespace skerry::detail {

DirectionModel::DirectionModel(const Grid& grid, const Pattern& incoming, std::size_t active_places,
                               BfsCosts costs)
    : grid_(grid), costs_(costs), places_(incoming.rows.places) {
  std::vector<LocalIndex> ends;
  std::vector<std::uint64_t> sums;
  for (LocalIndex begin = 0; begin < places_; begin = ends.back()) {
    ends.push_back(std::min(places_, round_up(begin + begin / 4 + 1, word_bits)));
    std::uint64_t edges = 0;
    for (int piece = 0; piece < incoming.rows.pieces; ++piece) {
      const Extent words{(incoming.rows.start(piece) + begin) / word_bits,
                         (ends.back() - begin) / word_bits};
      incoming.stored.for_each_in(
          words, [&](LocalIndex, LocalIndex slot) { edges += incoming.row_at(slot).size(); });
    }
    sums.push_back(std::clamp<std::size_t>(active_places, begin, ends.back()) - begin);
    sums.push_back(edges);
  }
  grid.world().sum_each(std::span(sums));
  for (std::size_t band = 0; band < ends.size(); ++band) {
    bands_.push_back(
        {ends[band], static_cast<double>(sums[2 * band]), static_cast<double>(sums[2 * band + 1])});
    edges_ += bands_.back().edges;
  }
}

bool DirectionModel::is_thin(const Frontier& frontier) const {
  const std::uint64_t words = places_ / word_bits * to_size(grid_.world().size());
  return frontier.edges + frontier.vertices < words / 2 + 2;
}

bool DirectionModel::will_pull_next(const Frontier& frontier) const {
  const bool growing = frontier.edges > 4 * frontier.earlier_edges;
  return growing && static_cast<double>(frontier.edges) > edges_ / 100;
}

Split DirectionModel::choose(const Frontier& frontier) const {
  return grid_.world().broadcast(cheapest(frontier), 0);
}

// Takes each edge's source to be drawn at random, in proportion to degree.
Split DirectionModel::cheapest(const Frontier& frontier) const {
  const auto frontier_edges = static_cast<double>(frontier.edges);
  const double later_edges =
      std::max(edges_ - static_cast<double>(frontier.earlier_edges), frontier_edges + 1);
  const double from_earlier = 1 - std::min(1.0, later_edges / (edges_ + 1));
  const double from_frontier = (frontier_edges + 0.5) / later_edges;  // For an unvisited row.
  const double log_unvisited = std::log1p(-from_earlier);
  const double log_miss = std::log1p(-from_frontier);
  const double row_parts = grid_.shape().columns;

  // Costs are counted from a level that pushes to every row.
  const double blocks_met =
      std::min<double>(frontier_edges, static_cast<double>(frontier.vertices) * grid_.shape().rows);
  double cost = 0;
  double lowest = 0;
  double pushed_edges = edges_;
  Split best;
  for (const Band& band : bands_) {
    const double degree = band.edges / std::max(band.vertices, 1.0);
    const double unvisited = band.vertices * std::exp(degree * log_unvisited);
    const double found = -std::expm1(degree * log_miss);
    const double probes = found / from_frontier;
    const double parts_tried = std::clamp(probes / (degree + 1e-9) * row_parts, 1.0, row_parts);
    const double past_heads =
        degree > BfsGraph::head_count * row_parts ? std::exp(BfsGraph::head_count * log_miss) : 0;
    const double pulling = band.vertices / word_bits * row_parts * costs_.word +
                           unvisited * (parts_tried * (costs_.probe + past_heads * costs_.open) +
                                        probes * costs_.scan);
    const double pushing =
        band.edges / (edges_ + 1) * frontier_edges * costs_.push + unvisited * found * costs_.claim;
    cost += pulling - pushing;
    if (band.end_place == places_) cost -= blocks_met * costs_.source;
    pushed_edges -= band.edges;
    if (cost < lowest) {
      lowest = cost;
      best = {band.end_place, pushed_edges / (edges_ + 1)};
    }
  }
  return best;
}

}  // namespace skerry::detail
