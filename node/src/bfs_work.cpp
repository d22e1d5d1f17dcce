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

}  // namespace skerry::detail
