#include "skerry/features.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "fill.hpp"
#include "growth.hpp"
#include "skerry/detail/degrees.hpp"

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

void sample_locality(const Entries& entries, Features& features) {
  const Index reach = std::max<Index>(entries.rows / 16, 1);
  const std::size_t stride = entries.tuples.size() / 100'000 | 1;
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
      return std::ranges::any_of(values,
                                 [&](auto value) { return value < 0 || (is_skew && value > 0); });
    } else {
      return false;
    }
  };
  return entries.context.world().any(std::visit(has_one, entries.values));
}

}  // namespace

Features features_of(const Entries& entries, Kernel kernel) {
  const Communicator& world = entries.context.world();
  const bool directed = entries.symmetry == Symmetry::general;
  Features features{
      .vertices = static_cast<double>(entries.rows),
      .entries = static_cast<double>(world.sum(entries.tuples.size())) * (directed ? 1 : 2),
      .degree_variation = degree_variation(entries),
      .directed = directed,
      .symmetric = entries.symmetry == Symmetry::symmetric,
      .columns = entries.rows == entries.columns
                     ? 0
                     : std::max(static_cast<double>(entries.columns), 1.0)};
  sample_locality(entries, features);
  // Sums of floating-point numbers may round differently on different ranks.
  features = world.broadcast(features, 0);
  // Where there are hubs, two edges lead nearly everywhere.
  const bool needs_growth =
      features.locality < 0.9 || !(kernel == Kernel::spmv || kernel == Kernel::spmsv ||
                                   kernel == Kernel::transpose || kernel == Kernel::triangles);
  if (needs_growth && features.is_square() && features.degree_variation < 2) {
    features.growth = sample_growth(entries, features.entries / std::max(features.vertices, 1.0));
  }
  if (kernel == Kernel::spmv) sample_fill(entries, features);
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
