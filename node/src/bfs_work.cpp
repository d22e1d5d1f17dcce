#include "skerry/detail/bfs_work.hpp"

#include <algorithm>
#include <cmath>

#include "skerry/detail/bfs_graph.hpp"

namespace skerry::detail {

BfsSteps& BfsSteps::operator+=(const BfsSteps& more) {
  source += more.source;
  push += more.push;
  claim += more.claim;
  word += more.word;
  probe += more.probe;
  open += more.open;
  scan += more.scan;
  return *this;
}

double dot(const BfsSteps& counts, const BfsSteps& costs) {
  return counts.source * costs.source + counts.push * costs.push + counts.claim * costs.claim +
         counts.word * costs.word + counts.probe * costs.probe + counts.open * costs.open +
         counts.scan * costs.scan;
}

BfsSteps step_costs(const DeviceInfo& device) {
  if (device.platform.empty()) {
    return {
        .source = 200, .push = 2.5, .claim = 12, .word = 3, .probe = 2, .open = 12, .scan = 0.7};
  }
  return {.source = 100, .push = 9, .claim = 9, .word = 5, .probe = 1, .open = 5, .scan = 0.7};
}

double parts_hit(double items, double parts) {
  return items <= 1 ? items : parts * (1 - std::pow(1 - 1 / parts, items));
}

double stored_by_chance(std::span<const DegreeBand> bands, double parts) {
  double rows = 0;
  for (const DegreeBand band : bands) rows += band.vertices * parts_hit(band.degree(), parts);
  return rows;
}

double sources_met(double vertices, double edges, double blocks, double scatter) {
  const double degree = edges / (vertices + 1e-9);
  return vertices * std::max(parts_hit(degree, blocks) * scatter, std::min(degree, 1.0));
}

LevelOdds::LevelOdds(double edges, double frontier_edges, double earlier_edges, double independence)
    : independence_(independence), frontier_share_(frontier_edges / (edges + 1)) {
  const double later_edges = std::max(edges - earlier_edges, frontier_edges + 1);
  from_frontier_ = (frontier_edges + 0.5) / later_edges;
  log_unvisited_ = std::log(std::min(1.0, later_edges / (edges + 1)));
  log_miss_ = std::log1p(-from_frontier_);
}

double LevelOdds::draws(DegreeBand band) const {
  return std::max(band.degree() * independence_, std::min(band.degree(), 1.0));
}

double LevelOdds::chance_found(DegreeBand band) const {
  return -std::expm1(draws(band) * log_miss_);
}

double LevelOdds::unvisited(DegreeBand band) const {
  return band.vertices * std::exp(draws(band) * log_unvisited_);
}

double LevelOdds::found(DegreeBand band) const {
  return unvisited(band) * chance_found(band);
}

BfsSteps LevelOdds::pulling(DegreeBand band, double row_parts) const {
  const double rows = unvisited(band);
  const double share_scanned = chance_found(band) / from_frontier_ / (draws(band) + 1e-9);
  const double parts_tried = std::clamp(share_scanned * row_parts, 1.0, row_parts);
  const bool goes_past_heads = band.degree() > BfsGraph::head_count * row_parts;
  const double heads_miss = std::exp(BfsGraph::head_count * independence_ * log_miss_);
  return {.word = band.vertices / word_bits * row_parts,
          .probe = rows * parts_tried,
          .open = goes_past_heads ? rows * parts_tried * heads_miss : 0,
          .scan = rows * share_scanned * band.degree()};
}

BfsSteps LevelOdds::pushing(DegreeBand band) const {
  return {.push = band.edges * frontier_share_, .claim = found(band)};
}

std::size_t LevelOdds::bands_to_pull(std::span<const DegreeBand> bands, double row_parts,
                                     double sources, const BfsSteps& costs,
                                     bool all_or_none) const {
  std::size_t best = 0;
  double cost = 0;  // Counted from a level that pushes to every row.
  double lowest = 0;
  for (std::size_t pulled = 1; pulled <= bands.size(); ++pulled) {
    const DegreeBand band = bands[pulled - 1];
    cost += dot(pulling(band, row_parts), costs) - dot(pushing(band), costs);
    const bool all = pulled == bands.size();
    if (all) cost -= sources * costs.source;
    if (cost >= lowest || (all_or_none && !all)) continue;
    lowest = cost;
    best = pulled;
  }
  return best;
}

}  // namespace skerry::detail
