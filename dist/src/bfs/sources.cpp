#include <algorithm>
#include <utility>

#include "skerry/bfs.hpp"
#include "skerry/detail/arithmetic.hpp"
#include "skerry/detail/degrees.hpp"

namespace skerry {
namespace {

struct Lot {
  std::uint64_t number;
  Index vertex;

  bool operator<(const Lot& other) const {
    return std::pair(number, vertex) < std::pair(other.number, other.vertex);
  }
};

}  // namespace

// Each vertex draws a lot from the seed, and the lowest lots win.
std::vector<Index> draw_sources(const Entries& edges, std::size_t count, std::int64_t seed) {
  if (count == 0) return {};
  const Communicator& world = edges.context.world();
  const Partition partition = Partition::dealt(edges.rows, world.size());
  const detail::Ends ends =
      edges.symmetry == Symmetry::general ? detail::Ends::rows : detail::Ends::both;
  const Buffer<LocalIndex> degrees = detail::count_degrees(
      edges, partition, ends, edges.context.threads(), detail::Loops::ignored);
  const std::uint64_t salt = detail::mix(~static_cast<std::uint64_t>(seed));
  std::vector<Lot> lots;
  for (std::size_t position = 0; position < degrees.size(); ++position) {
    const Index vertex = partition.index(world.rank(), position);
    const Lot lot{detail::mix(salt + static_cast<std::uint64_t>(vertex)), vertex};
    if (degrees[position] == 0 || (lots.size() == count && lots.back() < lot)) continue;
    if (lots.size() == count) lots.pop_back();
    lots.insert(std::lower_bound(lots.begin(), lots.end(), lot), lot);
  }
  lots = world.concatenate<Lot>(lots);
  std::sort(lots.begin(), lots.end());
  lots.resize(std::min(lots.size(), count));

  std::vector<Index> sources(lots.size());
  std::transform(lots.begin(), lots.end(), sources.begin(), [](Lot lot) { return lot.vertex; });
  return sources;
}

}  // namespace skerry
