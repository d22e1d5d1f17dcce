#include "skerry/detail/arithmetic.hpp"
#include "skerry/detail/bfs_kernels.hpp"

namespace skerry::detail {
namespace {

// An axis of one piece is all this rank's own, so nothing travels along it.
std::size_t stored_if_shared(const Pattern& pattern) {
  return pattern.rows.pieces > 1 ? pattern.stored.size() : 0;
}

}  // namespace

BfsState::BfsState(Device& device, const BfsGraph& graph, std::size_t arrivals)
    : discovery_bytes(2 * graph.label_bytes),
      visited(device, graph.incoming->rows.words()),
      settled(device, graph.incoming->columns.words()),
      queue(device, graph.places() + 1),
      sources(device, stored_if_shared(*graph.outgoing)),
      replicas(device, stored_if_shared(*graph.incoming)),
      parents(device, (graph.places() + 1) * graph.label_bytes),
      levels(device, graph.places() + 1),
      outbox(device, stored_if_shared(*graph.incoming) * discovery_bytes),
      posted(device, to_size(graph.incoming->rows.pieces)),
      inbox(device, arrivals * discovery_bytes),
      counters(device, 1),
      tree_parents(device, graph.place_by_position.size()),
      tree_levels(device, graph.place_by_position.size()) {}

std::size_t BfsState::footprint(const BfsGraph& graph, std::size_t vertices, std::size_t arrivals) {
  return graph.places() * (2 * sizeof(LocalIndex) + graph.label_bytes) +
         (stored_if_shared(*graph.incoming) + arrivals) * 2 * graph.label_bytes +
         vertices * 2 * sizeof(Index);
}

}  // namespace skerry::detail
