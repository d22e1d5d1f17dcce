#include <algorithm>
#include <cmath>

#include "skerry/autotune.hpp"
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

double locality(const Entries& entries) {
  const Index near = std::max<Index>(entries.rows / 16, 1);
  const std::size_t stride = entries.tuples.size() / 100'000 | 1;
  double sampled = 0;
  double local = 0;
  for (std::size_t i = 0; i < entries.tuples.size(); i += stride) {
    const Tuple tuple = entries.tuples[i];
    if (tuple.is_loop()) continue;
    sampled += 1;
    local += std::abs(tuple.row() - tuple.column()) <= near ? 1 : 0;
  }
  const Communicator& world = entries.context.world();
  return world.sum(local) / std::max(world.sum(sampled), 1.0);
}

}  // namespace

Features features_of(const Entries& entries) {
  const auto tuples = static_cast<double>(entries.context.world().sum(entries.tuples.size()));
  return {.vertices = static_cast<double>(entries.rows),
          .entries = entries.symmetry == Symmetry::general ? tuples : 2 * tuples,
          .degree_variation = degree_variation(entries),
          .locality = locality(entries)};
}

Features features_of(const graph500::Problem& problem) {
  // Each level of the generator sends an end one way with this probability, A + B.
  constexpr double heavy = 0.76;
  const double spread = 2 * (heavy * heavy + (1 - heavy) * (1 - heavy));
  const double vertices = std::ldexp(1.0, problem.scale);
  return {.vertices = vertices,
          .entries = 2 * vertices * problem.edgefactor,
          .degree_variation = std::sqrt(std::pow(spread, problem.scale) - 1),
          .locality = 0.125};
}

}  // namespace skerry::autotune
