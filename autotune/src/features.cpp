#include "skerry/features.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "fill.hpp"
#include "growth.hpp"
#include "skerry/detail/degrees.hpp"
#include "skerry/detail/parallel.hpp"

namespace skerry::autotune {
namespace {

double degree_variation(const Entries& entries) {
  const Communicator& world = entries.context.world();
  const detail::Ends ends =
      entries.rows == entries.columns ? detail::Ends::both : detail::Ends::rows;
  double sum = 0;
  double squares = 0;
  for (const double degree : count_degrees(entries, Partition::dealt(entries.rows, world.size()),
                                           ends, entries.context.threads())) {
    sum += degree;
    squares += degree * degree;
  }
  sum = world.sum(sum);
  squares = world.sum(squares);
  if (sum == 0) return 0;
  return std::sqrt(std::max(0.0, squares * static_cast<double>(entries.rows) / (sum * sum) - 1));
}

// So many that this many `pairs` of them meet if all degrees are equal.
double draws_for(const Entries& entries, double pairs) {
  return std::ceil(std::sqrt(2 * pairs * static_cast<double>(entries.rows)));
}

// Two ends that are drawn at random are the same vertex as often as the squares of the degrees say.
double sample_degree_variation(const Entries& entries, double pairs) {
  const auto vertices = static_cast<double>(entries.rows);
  const double draws = draws_for(entries, pairs);
  std::vector<Index> ends(detail::to_size(draws));
  for (std::size_t i = 0; i < ends.size(); ++i) {
    const Tuple tuple = entries.tuples[detail::mix(i + 1) % entries.tuples.size()];
    ends[i] = i % 2 == 0 || entries.rows != entries.columns ? tuple.row() : tuple.column();
  }
  std::vector<std::pair<Index, int>> seen(std::bit_ceil(2 * ends.size()));
  double meetings = 0;
  for (const Index end : ends) {
    std::size_t slot = detail::mix(detail::to_size(end)) & (seen.size() - 1);
    while (seen[slot].second > 0 && seen[slot].first != end) slot = (slot + 1) & (seen.size() - 1);
    seen[slot].first = end;
    meetings += seen[slot].second++;
  }
  const double chance = 2 * meetings / (draws * (draws - 1));
  const double by_luck = 2 / std::sqrt(pairs);
  return std::sqrt(std::max(0.0, chance * vertices - 1 - by_luck));
}

void sample_locality(const Entries& entries, std::size_t samples, Features& features) {
  const Index reach = std::max<Index>(entries.rows / 16, 1);
  const std::size_t stride = entries.tuples.size() / samples | 1;
  std::array<double, 3> sums{};
  auto& [sampled, near, distances] = sums;
  for (std::size_t i = 0; i < entries.tuples.size(); i += stride) {
    const Index distance = std::abs(entries.tuples[i].row() - entries.tuples[i].column());
    if (distance == 0) continue;
    sampled += 1;
    if (distance > reach) continue;
    near += 1;
    distances += static_cast<double>(distance);
  }
  entries.context.world().sum_each<double>(sums);
  features.locality = near / std::max(sampled, 1.0);
  features.band = distances / std::max(near, 1.0);
}

bool has_negative_weights(const Entries& entries) {
  const auto has_one = [&]<class Kind>(const Kind& values) {
    if constexpr (std::is_same_v<Kind, Buffer<double>> ||
                  std::is_same_v<Kind, Buffer<std::int64_t>>) {
      const bool is_skew = entries.symmetry == Symmetry::skew;
      std::atomic<bool> found = false;
      detail::parallel_for(entries.context.threads(), values.size(), [&](std::size_t i) {
        if (values[i] < 0 || (is_skew && values[i] > 0)) found = true;
      });
      return found.load();
    } else {
      return false;
    }
  };
  return entries.context.world().any(std::visit(has_one, entries.values));
}

// Several ranks have a grid to choose, for which a guess will not do.
bool may_sample(const Entries& entries) {
  return entries.context.world().size() == 1 && entries.tuples.size() >= 1 << 16;
}

// Whether the job goes through its entries only a few times.
bool is_brief(const Entries& entries, Kernel kernel, double runs) {
  constexpr std::array in_one_pass{Kernel::bfs,   Kernel::sssp,      Kernel::components,
                                   Kernel::color, Kernel::mis,       Kernel::spmv,
                                   Kernel::spmsv, Kernel::transpose, Kernel::sptrsv};
  return runs < 4 && std::ranges::count(in_one_pass, kernel) > 0 && may_sample(entries);
}

// Few neighbours that are near, or as many for each vertex, are those of a mesh or of roads.
double guess_growth(const Features& features) {
  const double degree = features.entries / features.vertices;
  const bool is_lattice =
      features.degree_variation < 1 && (features.locality >= 0.75 || degree <= 6);
  if (!is_lattice) return std::numeric_limits<double>::infinity();
  return degree < 5.5 ? 2 : 4;
}

}  // namespace

Features features_of(const Entries& entries, Kernel kernel, double runs) {
  const Communicator& world = entries.context.world();
  const bool guesses = is_brief(entries, kernel, runs);
  const double pairs = guesses ? 64 : 2048;
  const bool samples =
      guesses || (may_sample(entries) &&
                  32 * draws_for(entries, pairs) < static_cast<double>(entries.tuples.size()));
  const bool directed = entries.symmetry == Symmetry::general;
  Features features{
      .vertices = static_cast<double>(entries.rows),
      .entries = static_cast<double>(world.sum(entries.tuples.size())) * (directed ? 1 : 2),
      .degree_variation =
          samples ? sample_degree_variation(entries, pairs) : degree_variation(entries),
      .directed = directed,
      .symmetric = entries.symmetry == Symmetry::symmetric,
      .columns = entries.rows == entries.columns
                     ? 0
                     : std::max(static_cast<double>(entries.columns), 1.0)};
  sample_locality(entries, guesses ? 2'000 : 100'000, features);
  // Sums of floating-point numbers may round differently on different ranks.
  features = world.broadcast(features, 0);
  // Where there are hubs, two edges lead nearly everywhere.
  const bool needs_growth =
      features.locality < 0.9 || !(kernel == Kernel::spmv || kernel == Kernel::spmsv ||
                                   kernel == Kernel::transpose || kernel == Kernel::triangles);
  if (needs_growth && features.is_square() && features.degree_variation < 2) {
    const double degree = features.entries / std::max(features.vertices, 1.0);
    // To a product it matters only for an order that takes long to repay.
    const bool matters = kernel != Kernel::spmv || runs >= 1000 || !may_sample(entries);
    features.growth = guesses || !matters ? guess_growth(features) : sample_growth(entries, degree);
  }
  if (kernel == Kernel::spmv && !guesses) sample_fill(entries, features);
  features.weighted = !std::holds_alternative<std::monostate>(entries.values);
  if (kernel == Kernel::sssp) features.negative_weights = has_negative_weights(entries);
  return features;
}

Features features_of(const graph500::Problem& problem) {
  const double vertices = std::ldexp(1.0, problem.scale);
  return features_of(vertices, vertices * problem.edgefactor);
}

Features features_of(double vertices, double edges) {
  // Each level of the Kronecker generator sends an end one way with this probability, A + B.
  constexpr double heavy = 0.76;
  const double spread = 2 * (heavy * heavy + (1 - heavy) * (1 - heavy));
  return {.vertices = vertices,
          .entries = 2 * edges,
          .degree_variation = std::sqrt(std::pow(spread, std::log2(std::max(vertices, 1.0))) - 1),
          .locality = 0.125,
          .band = vertices / 32};
}

}  // namespace skerry::autotune
