#include "model/graph_shape.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace skerry::autotune {
namespace {

using detail::DegreeBand;
using detail::LevelOdds;

double mean_degree(const Features& features) {
  return features.entries / features.vertices;
}

Features sane(Features features) {
  features.vertices = std::max(features.vertices, 1.0);
  features.entries = std::max(features.entries, 1.0);
  return features;
}

}  // namespace

GraphShape::GraphShape(const Features& features) : features_(sane(features)) {
  add_bands();
  if (is_lattice()) {
    add_wave();
    return;
  }
  // Where the widest level falls depends on the source, so the model takes a few.
  const double typical = bands_[bands_.size() * 2 / 3].degree();
  const double spread = 1 + std::min(features_.degree_variation, 5.0);
  for (const double factor : {1 / spread, 1.0, spread}) {
    add_explosion(std::max(1.0, typical * factor), 1.0 / 3);
  }
}

double GraphShape::depth() const {
  double levels = 1;
  for (const Level& level : levels_) levels += level.repeats;
  return levels;
}

// Random edges would give the degrees a variance as large as their mean.
bool GraphShape::is_lattice() const {
  const double dispersion = std::pow(features_.degree_variation, 2) * mean_degree(features_);
  return features_.growth < 5 && (features_.locality >= 0.75 || dispersion < 0.7);
}

bool GraphShape::has_stencil() const {
  return is_lattice() && features_.locality > 0.99 && features_.degree_variation < 0.2 &&
         mean_degree(features_) <= 32;
}

double GraphShape::locality() const {
  return std::max(0.0, (features_.locality - 0.125) / 0.875);
}

double GraphShape::places(Order order, int ranks) const {
  return std::max(64.0, (order == Order::degree ? active_vertices_ : features_.vertices) / ranks);
}

double GraphShape::hot_share(Order order) const {
  return order == Order::degree ? 1 / std::hypot(1, features_.degree_variation) : 1;
}

double GraphShape::kept_local(Order order, int ranks) const {
  if (order == Order::degree) return 0;
  return locality() * std::max(0.0, 1 - features_.band * ranks / features_.vertices);
}

double GraphShape::stored_rows(Order order, int ranks, int parts) const {
  const double scattered = detail::stored_by_chance(bands_, parts);
  // Short edges lead to the same few pieces, however those are dealt.
  const double few = std::min<double>(parts, order == Order::degree ? mean_degree(features_) : 3);
  const double local = active_vertices_ * std::lerp(few, 1.0, kept_local(order, ranks));
  return std::min(scattered, std::lerp(scattered, local, locality()));
}

// The degrees are taken to be log-normal, as a Kronecker graph's nearly are. A vertex that expects
// few edges often has none.
void GraphShape::add_bands() {
  const double degree = mean_degree(features_);
  const double excess = std::max(0.0, std::pow(features_.degree_variation, 2) - 1 / degree);
  const double sigma = std::sqrt(std::log1p(excess));
  const auto share_above = [](double z) { return std::erfc(z / std::numbers::sqrt2) / 2; };
  constexpr int count = 24;
  const double step = (6 + sigma) / count;
  for (int band = 0; band < count; ++band) {
    const double top = band == 0 ? 99 : 3 + sigma - band * step;
    const double bottom = band == count - 1 ? -99 : 3 + sigma - (band + 1) * step;
    const double vertices = features_.vertices * (share_above(bottom) - share_above(top));
    const double edges =
        features_.entries * (share_above(bottom - sigma) - share_above(top - sigma));
    bands_.push_back({is_lattice() ? vertices : -vertices * std::expm1(-edges / vertices), edges});
    active_vertices_ += bands_.back().vertices;
  }
}

// The ring at distance r has degree · r^(dimension - 1) vertices, and a source near the border sees
// twice as far as one in the middle.
void GraphShape::add_wave() {
  const double n = features_.vertices;
  const double dimension = 1 + std::log2(std::max(features_.growth, 1.0));
  const double radius = std::pow(n * dimension / mean_degree(features_), 1 / dimension);
  const double depth = std::clamp(2 * radius, 1.0, n);
  double earlier_edges = 0;
  for (const double width : {0.6, 1.5, 1.4, 0.5}) {
    const double vertices = width * n / depth;
    const double edges = vertices * mean_degree(features_);
    const double edges_of_all = edges * depth / 4;
    levels_.push_back({depth / 4, vertices, edges, vertices,
                       LevelOdds(features_.entries, edges, earlier_edges + edges_of_all / 2, 0)});
    earlier_edges += edges_of_all;
  }
}

// Each level's odds give the next one's frontier.
void GraphShape::add_explosion(double source_degree, double repeats) {
  constexpr int deepest = 200;
  const double independence =
      std::min(1.0, std::max(features_.growth, 1.3) / mean_degree(features_));
  double vertices = 1;
  double edges = source_degree;
  double earlier_edges = 0;
  for (int depth = 0; depth < deepest && vertices >= 0.5; ++depth) {
    const LevelOdds odds(features_.entries, edges, earlier_edges, independence);
    DegreeBand found;
    for (const DegreeBand band : bands_) {
      found.vertices += odds.found(band);
      found.edges += odds.found(band) * band.degree();
    }
    levels_.push_back({repeats, vertices, edges, found.vertices, odds});
    earlier_edges += edges;
    vertices = found.vertices;
    edges = std::min(found.edges, features_.entries - earlier_edges);
    if (edges < vertices / 2) break;
  }
}

}  // namespace skerry::autotune
