#include "operators/ghost_exchange.hpp"

#include <numeric>

namespace skerry::detail {

GhostExchange::GhostExchange(const LocalGraph& graph, std::size_t item_bytes) {
  const Grid& grid = graph.grid();
  const Communicator& world = grid.world();
  if (world.size() == 1) return;

  // The vertices that this rank tells each other rank of, and those that it hears of.
  Lists speakers(to_size(world.size()));
  Lists listeners(speakers.size());
  for (const bool of_targets : {true, false}) {
    const GhostSide& side = of_targets ? graph.targets() : graph.sources();
    std::vector<Extent> ghosted(to_size(side.axis.pieces));
    for (int piece = 0; piece < side.axis.pieces; ++piece)
      ghosted[to_size(piece)] = side.touched.numbers_in(side.axis, piece);
    const std::vector<Extent> owned = side.owners.announce(ghosted);
    Buffer<LocalIndex> asked;
    Buffer<LocalIndex> places;
    world.together([&] {
      asked = side.touched.indices();
      for (LocalIndex& index : asked) index = side.axis.place_of(index);
      places = Buffer<LocalIndex>(owned.back().end());
    });
    side.owners.all_to_all(asked.data(), ghosted, places.data(), owned);
    world.together([&] {
      for (int piece = 0; piece < side.axis.pieces; ++piece) {
        if (piece == side.owners.rank()) continue;
        const int rank = of_targets ? grid.rank_at(grid.row_of(world.rank()), piece)
                                    : grid.rank_at(piece, grid.column_of(world.rank()));
        std::vector<LocalIndex>& ghosts = (of_targets ? speakers : listeners)[to_size(rank)];
        ghosts.resize(ghosted[to_size(piece)].count);
        std::iota(ghosts.begin(), ghosts.end(),
                  static_cast<LocalIndex>(side.first + ghosted[to_size(piece)].offset));
        const Extent part = owned[to_size(piece)];
        (of_targets ? listeners : speakers)[to_size(rank)].assign(places.data() + part.offset,
                                                                  places.data() + part.end());
      }
    });
  }
  std::vector<std::size_t> most_items(speakers.size());
  std::ranges::transform(speakers, most_items.begin(),
                         [](const auto& list) { return list.size(); });
  world.together([&] { connect(speakers, listeners, graph.vertices().all, item_bytes); });
  neighbors_.emplace(world, most_items, item_bytes);
}

void GhostExchange::connect(const Lists& speakers, const Lists& listeners, LocalIndex vertices,
                            std::size_t item_bytes) {
  for (const std::vector<LocalIndex>& list : listeners) {
    first_channels_.push_back(static_cast<LocalIndex>(listeners_.size()));
    listeners_.insert(listeners_.end(), list.begin(), list.end());
  }
  // Counted two places on, so that filling in leaves each vertex's start.
  route_starts_ = Buffer<LocalIndex>(vertices + 2);
  for (const std::vector<LocalIndex>& list : speakers) {
    for (const LocalIndex vertex : list) ++route_starts_[vertex + 2];
  }
  std::partial_sum(route_starts_.begin(), route_starts_.end(), route_starts_.begin());
  routes_ = Buffer<Route>(route_starts_[vertices + 1]);
  for (const std::vector<LocalIndex>& list : speakers) {
    if (list.empty()) continue;
    const auto outbox = static_cast<LocalIndex>(outboxes_.size());
    for (LocalIndex channel = 0; channel < list.size(); ++channel)
      routes_[route_starts_[list[channel] + 1]++] = {outbox, channel};
    outboxes_.push_back({Buffer<std::byte>(list.size() * item_bytes)});
  }
  outgoing_.resize(outboxes_.size());
}

std::span<const NeighborExchange::Arrival> GhostExchange::deliver() {
  if (!neighbors_) return {};
  for (std::size_t i = 0; i < outboxes_.size(); ++i)
    outgoing_[i] = {outboxes_[i].bytes.data(), std::exchange(outboxes_[i].used, 0)};
  neighbors_->start(outgoing_);
  return neighbors_->finish();
}

}  // namespace skerry::detail
