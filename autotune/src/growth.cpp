#include "growth.hpp"

#include <algorithm>
#include <bitset>
#include <limits>
#include <optional>
#include <vector>

#include "skerry/detail/parallel.hpp"

namespace skerry::autotune {
namespace {

using Vertices = std::vector<Index>;  // Ascending.

constexpr std::size_t most_neighbors = 1 << 18;

void make_set(Vertices& vertices) {
  std::sort(vertices.begin(), vertices.end());
  vertices.erase(std::unique(vertices.begin(), vertices.end()), vertices.end());
}

Vertices draw_seeds(const Entries& edges, std::size_t count) {
  const Communicator& world = edges.context.world();
  const std::size_t all = world.sum(edges.tuples.size());
  const std::size_t before = world.sum_before(edges.tuples.size());
  Vertices seeds;
  for (std::size_t draw = 1; draw <= count && all > 0; ++draw) {
    const std::size_t i = detail::mix(draw) % all - before;  // Wraps for the ranks before.
    if (i < edges.tuples.size()) seeds.push_back(edges.tuples[i].row());
  }
  seeds = world.concatenate<Index>(seeds);
  make_set(seeds);
  return seeds;
}

// The vertices and all their neighbours, unless those are too many.
std::optional<Vertices> widened(const Entries& edges, const Vertices& vertices) {
  constexpr int filter_bits = 18;
  const auto hash = [](Index vertex) {
    return detail::to_size(vertex) * 0x9e3779b97f4a7c15 >> (64 - filter_bits);
  };
  std::bitset<std::size_t{1} << filter_bits> filter;
  for (const Index vertex : vertices) filter.set(hash(vertex));
  const auto is_member = [&](Index vertex) {
    return filter[hash(vertex)] && std::binary_search(vertices.begin(), vertices.end(), vertex);
  };

  const Communicator& world = edges.context.world();
  const Vertices mine = world.together([&] {
    const int threads = detail::threads_for(edges.tuples.size(), edges.context.threads());
    std::vector<Vertices> found(detail::to_size(threads));
    const auto scan = [&](std::size_t part, std::size_t begin, std::size_t end) {
      for (const Tuple tuple : std::span(edges.tuples.data() + begin, end - begin)) {
        const bool row_is_member = is_member(tuple.row());
        if (row_is_member == is_member(tuple.column())) continue;
        found[part].push_back(row_is_member ? tuple.column() : tuple.row());
        if (found[part].size() > most_neighbors) return;
      }
    };
    detail::parallel_shares(threads, edges.tuples.size(), scan);
    Vertices joined;
    for (const Vertices& part : found) joined.insert(joined.end(), part.begin(), part.end());
    return joined;
  });
  if (world.sum(mine.size()) > most_neighbors) return std::nullopt;
  Vertices all = world.concatenate<Index>(mine);
  all.insert(all.end(), vertices.begin(), vertices.end());
  make_set(all);
  return all;
}

}  // namespace

double sample_growth(const Entries& edges, double mean_degree) {
  // Few enough that their surroundings neither meet nor pass the limit.
  const double room = std::min(static_cast<double>(edges.rows), double{most_neighbors}) / 8;
  const double count = std::clamp(room / (mean_degree * mean_degree + 1), 1.0, 64.0);
  const Vertices seeds = draw_seeds(edges, detail::to_size(count));
  const auto near = widened(edges, seeds);
  const auto far = near ? widened(edges, *near) : std::nullopt;
  if (!near || !far || near->size() == seeds.size()) return std::numeric_limits<double>::infinity();
  return static_cast<double>(far->size() - near->size()) /
         static_cast<double>(near->size() - seeds.size());
}

}  // namespace skerry::autotune
