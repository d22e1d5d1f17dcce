#include <algorithm>
#include <utility>

#include "skerry/bfs.hpp"
#include "skerry/detail/arithmetic.hpp"
#include "skerry/detail/degrees.hpp"

namespace skerry {
namespace {

struct RandomKey {
  std::uint64_t number;
  Index vertex;

  bool operator<(const RandomKey& other) const {
    return std::pair(number, vertex) < std::pair(other.number, other.vertex);
  }
};

}  // namespace

// Each vertex draws a key from the seed, and the lowest keys win.
std::vector<Index> draw_sources(const Entries& edges, std::size_t count, std::int64_t seed) {
  if (count == 0) return {};
  const Communicator& world = edges.context.world();
  const Partition partition = Partition::dealt(edges.rows, world.size());
  const detail::Ends ends =
      edges.symmetry == Symmetry::general ? detail::Ends::rows : detail::Ends::both;
  const Buffer<LocalIndex> degrees = detail::count_degrees(
      edges, partition, ends, edges.context.threads(), detail::Loops::ignored);
  const std::uint64_t salt = detail::mix(~static_cast<std::uint64_t>(seed));
  std::vector<RandomKey> keys;
  for (std::size_t position = 0; position < degrees.size(); ++position) {
    const Index vertex = partition.index(world.rank(), position);
    const RandomKey key{detail::mix(salt + static_cast<std::uint64_t>(vertex)), vertex};
    if (degrees[position] == 0 || (keys.size() == count && keys.back() < key)) continue;
    if (keys.size() == count) keys.pop_back();
    keys.insert(std::lower_bound(keys.begin(), keys.end(), key), key);
  }
  keys = world.concatenate<RandomKey>(keys);
  std::sort(keys.begin(), keys.end());
  keys.resize(std::min(keys.size(), count));

  std::vector<Index> sources(keys.size());
  std::transform(keys.begin(), keys.end(), sources.begin(),
                 [](RandomKey key) { return key.vertex; });
  return sources;
}

}  // namespace skerry
