#include "operators/ghost_exchange.hpp"

#include <numeric>

namespace skerry::detail {

GhostExchange::GhostExchange(const LocalGraph& graph, std::optional<BlockSide> folded,
                             std::optional<BlockSide> expanded, std::size_t item_bytes)
    : item_bytes_(item_bytes) {
  const Grid& grid = graph.grid();
  const Communicator& world = grid.world();
  if (world.size() == 1) return;

  // The vertices that this rank tells each other rank of, and those that it hears of.
  Lists speakers(to_size(world.size()));
  Lists listeners(speakers.size());
  world.together([&] {
    for (const BlockSide which : block_sides) {
      const GhostSide& side = graph.side(which);
      if (which != folded && which != expanded) continue;
      for (std::size_t piece = 0; piece < side.by_owner.size(); ++piece) {
        const int other = static_cast<int>(piece);
        const std::size_t rank =
            to_size(which == BlockSide::rows ? grid.rank_at(grid.row_of(world.rank()), other)
                                             : grid.rank_at(other, grid.column_of(world.rank())));
        std::vector<LocalIndex>& ghosts = (which == folded ? speakers : listeners)[rank];
        ghosts.resize(side.by_owner[piece].count);
        std::iota(ghosts.begin(), ghosts.end(),
                  static_cast<LocalIndex>(side.first + side.by_owner[piece].offset));
        const Extent part = side.by_holder[piece];
        (which == folded ? listeners : speakers)[rank].assign(side.places.data() + part.offset,
                                                              side.places.data() + part.end());
      }
    }
  });

  std::vector<std::size_t> most_items(speakers.size());
  std::ranges::transform(speakers, most_items.begin(),
                         [](const auto& list) { return list.size(); });
  world.together([&] { connect(speakers, listeners, graph.vertices().all); });
  if (const int width = GatheredExchange::width_for(world, most_items); width > 1) {
    gathered_.emplace(world, width, most_items, item_bytes);
  } else {
    neighbors_.emplace(world, most_items, item_bytes);
  }
}

void GhostExchange::connect(const Lists& speakers, const Lists& listeners, LocalIndex vertices) {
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
    outboxes_.push_back({Buffer<std::byte>(list.size() * item_bytes_)});
  }
  outgoing_.resize(outboxes_.size());
}

// A vertex's routes and the places are both in the order of the ranks.
void GhostExchange::set_lengths(const GhostSide& expanded, std::span<const float> lengths) {
  lengths_ = Buffer<float>(routes_.size());
  Buffer<LocalIndex> next{std::span<const LocalIndex>(route_starts_)};
  for (std::size_t i = 0; i < lengths.size(); ++i)
    lengths_[next[expanded.places[i]]++] = lengths[i];
}

std::size_t GhostExchange::deliver() {
  for (std::size_t i = 0; i < outboxes_.size(); ++i)
    outgoing_[i] = {outboxes_[i].bytes.data(), std::exchange(outboxes_[i].used, 0)};
  if (gathered_) {
    arrivals_ = gathered_->exchange(outgoing_);
  } else if (neighbors_) {
    neighbors_->start(outgoing_);
    arrivals_ = neighbors_->finish();
  }
  std::size_t bytes = 0;
  for (const NeighborExchange::Arrival& arrival : arrivals_) bytes += arrival.data.size();
  return bytes / item_bytes_;
}

}  // namespace skerry::detail
