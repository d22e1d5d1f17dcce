#include "graph/all_pairs/clusters.hpp"

#include "skerry/detail/arithmetic.hpp"

namespace skerry::detail {

// A short search from the first vertex that is left fills a cluster. It passes through vertices
// that are taken, so that it gathers what earlier clusters have left between them.
std::vector<Index> in_clusters(const LocalVertices& vertices, const Adjacency& edges,
                               std::size_t size) {
  const std::size_t most_visits = 64 * size;
  std::vector<Index> order;
  std::vector<bool> is_taken(vertices.own);
  std::vector<LocalIndex> last_seed(vertices.own, vertices.own);
  std::vector<LocalIndex> met;
  for (const LocalIndex seed : vertices.places) {
    if (is_taken[seed]) continue;
    const std::size_t full = round_up(order.size() + 1, size);
    met.assign(1, last_seed[seed] = seed);
    for (std::size_t next = 0; next < met.size() && order.size() < full; ++next) {
      const LocalIndex vertex = met[next];
      if (!is_taken[vertex]) order.push_back(vertices.indices[vertex]);
      is_taken[vertex] = true;
      for (const LocalIndex other : edges.neighbors(vertex)) {
        if (met.size() == most_visits) break;
        if (other < vertices.own && std::exchange(last_seed[other], seed) != seed)
          met.push_back(other);
      }
    }
  }
  return order;
}

}  // namespace skerry::detail
