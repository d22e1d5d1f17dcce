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

// The entries of one rank, as far as a sample needs them.
struct Population {
  const Context& context;
  Index rows;
  Index columns;
  Symmetry symmetry;
  std::size_t size;
  /// Those at some places. Asking for many at once lets the waits for memory overlap.
  FunctionRef<std::vector<Tuple>(std::span<const std::size_t>)> at;
};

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
double draws_for(const Population& entries, double pairs) {
  return std::ceil(std::sqrt(2 * pairs * static_cast<double>(entries.rows)));
}

// Two ends that are drawn at random are the same vertex as often as the squares of the degrees say.
double sample_degree_variation(const Population& entries, double pairs) {
  const auto vertices = static_cast<double>(entries.rows);
  const double draws = draws_for(entries, pairs);
  std::vector<std::size_t> places(detail::to_size(draws));
  for (std::size_t i = 0; i < places.size(); ++i) places[i] = detail::mix(i + 1) % entries.size;
  std::vector<Index> ends;
  for (const Tuple tuple : entries.at(places))
    ends.push_back(ends.size() % 2 == 0 || entries.rows != entries.columns ? tuple.row()
                                                                           : tuple.column());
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

void sample_locality(const Population& entries, std::size_t samples, Features& features) {
  const Index reach = std::max<Index>(entries.rows / 16, 1);
  const std::size_t stride = entries.size / samples | 1;
  std::array<double, 3> sums{};
  auto& [sampled, near, distances] = sums;
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < entries.size; i += stride) places.push_back(i);
  for (const Tuple tuple : entries.at(places)) {
    const Index distance = std::abs(tuple.row() - tuple.column());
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

// A skew matrix mirrors each value with the other sign.
template <class T>
bool has_negative(std::span<const T> values, const Population& entries) {
  const bool is_skew = entries.symmetry == Symmetry::skew;
  std::atomic<bool> found = false;
  detail::parallel_shares(
      detail::threads_for(values.size(), entries.context.threads()), values.size(),
      [&](std::size_t, std::size_t begin, std::size_t end) {
        if (std::ranges::any_of(values.subspan(begin, end - begin),
                                [is_skew](T value) { return value < 0 || (is_skew && value > 0); }))
          found = true;
      });
  return entries.context.world().any(found.load());
}

// Several ranks have a grid to choose, for which a guess will not do.
bool may_sample(const Population& entries) {
  return entries.context.world().size() == 1 && entries.size >= 1 << 16;
}

// Whether the job goes through its entries only a few times.
bool is_brief(const Population& entries, Kernel kernel, double runs) {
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

// All the bisections for their rows take each step together, and without a branch.
template <class I>
void locate(CsrView<I> csr, std::span<const std::size_t> places, Tuple* found) {
  const I* offsets = csr.offsets.data();
  std::vector<std::size_t> rows(places.size());
  for (std::size_t count = detail::to_size(csr.rows()); count > 1; count -= count / 2) {
    for (std::size_t i = 0; i < places.size(); ++i) {
      const bool is_later = static_cast<std::size_t>(offsets[rows[i] + count / 2]) <= places[i];
      rows[i] += count / 2 * std::size_t{is_later};
    }
  }
  for (std::size_t i = 0; i < places.size(); ++i)
    found[i] = {static_cast<Index>(rows[i]),
                std::clamp<Index>(csr.columns[places[i]], 0, csr.rows())};
}

constexpr double pairs_in_a_guess = 64;
constexpr std::size_t samples_in_a_guess = 2'000;

Features shape_of(const Population& entries, double degree_variation, std::size_t samples) {
  const Communicator& world = entries.context.world();
  const bool directed = entries.symmetry == Symmetry::general;
  Features features{.vertices = static_cast<double>(entries.rows),
                    .entries = static_cast<double>(world.sum(entries.size)) * (directed ? 1 : 2),
                    .degree_variation = degree_variation,
                    .directed = directed,
                    .symmetric = entries.symmetry == Symmetry::symmetric,
                    .columns = entries.rows == entries.columns
                                   ? 0
                                   : std::max(static_cast<double>(entries.columns), 1.0)};
  sample_locality(entries, samples, features);
  // Sums of floating-point numbers may round differently on different ranks.
  return world.broadcast(features, 0);
}

// Where there are hubs, two edges lead nearly everywhere.
bool needs_growth(const Features& features, Kernel kernel) {
  const bool is_product = kernel == Kernel::spmv || kernel == Kernel::spmsv ||
                          kernel == Kernel::transpose || kernel == Kernel::triangles;
  return (features.locality < 0.9 || !is_product) && features.is_square() &&
         features.degree_variation < 2;
}

Features guess(const Population& entries, Kernel kernel) {
  Features features =
      shape_of(entries, sample_degree_variation(entries, pairs_in_a_guess), samples_in_a_guess);
  if (needs_growth(features, kernel)) features.growth = guess_growth(features);
  return features;
}

Features survey(const Entries& entries, const Population& population, Kernel kernel, double runs) {
  constexpr double pairs = 2048;
  const bool samples = may_sample(population) &&
                       32 * draws_for(population, pairs) < static_cast<double>(population.size);
  Features features = shape_of(
      population, samples ? sample_degree_variation(population, pairs) : degree_variation(entries),
      100'000);
  if (needs_growth(features, kernel)) {
    const double degree = features.entries / std::max(features.vertices, 1.0);
    // To a product it matters only for an order that takes long to repay.
    const bool matters = kernel != Kernel::spmv || runs >= 1000 || !may_sample(population);
    features.growth = matters ? sample_growth(entries, degree) : guess_growth(features);
  }
  if (kernel == Kernel::spmv) sample_fill(entries, features);
  return features;
}

}  // namespace

Features features_of(const Entries& entries, Kernel kernel, double runs) {
  const auto at = [&](std::span<const std::size_t> places) {
    std::vector<Tuple> found(places.size());
    std::ranges::transform(places, found.begin(), [&](std::size_t i) { return entries.tuples[i]; });
    return found;
  };
  const Population population{entries.context,  entries.rows,          entries.columns,
                              entries.symmetry, entries.tuples.size(), at};
  Features features = is_brief(population, kernel, runs)
                          ? guess(population, kernel)
                          : survey(entries, population, kernel, runs);
  features.weighted = !std::holds_alternative<std::monostate>(entries.values);
  if (kernel != Kernel::sssp) return features;
  const auto* reals = std::get_if<Buffer<double>>(&entries.values);
  const auto* integers = std::get_if<Buffer<Index>>(&entries.values);
  features.negative_weights =
      integers != nullptr
          ? has_negative<Index>(*integers, population)
          : has_negative(reals != nullptr ? *reals : std::span<const double>(), population);
  return features;
}

// The arrays have not been checked yet, which can spoil only the guess.
template <class I>
Features features_of(const Context& context, CsrView<I> mine, Kernel kernel, double runs) {
  const Index size = context.world().sum(mine.rows());
  const auto at = [&](std::span<const std::size_t> places) {
    std::vector<Tuple> found(places.size());
    detail::parallel_chunks(context.threads(), places.size(), 512,
                            [&](std::size_t begin, std::size_t end) {
                              locate(mine, places.subspan(begin, end - begin), &found[begin]);
                            });
    return found;
  };
  const Population population{context, size, size, Symmetry::general, mine.columns.size(), at};
  if (size == 0 || !is_brief(population, kernel, runs))
    return features_of(from_csr(context, size, mine), kernel, runs);
  Features features = guess(population, kernel);
  features.weighted = !mine.values.empty();
  features.negative_weights = kernel == Kernel::sssp && has_negative(mine.values, population);
  return features;
}

template Features features_of(const Context&, CsrView<std::int32_t>, Kernel, double);
template Features features_of(const Context&, CsrView<std::int64_t>, Kernel, double);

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
