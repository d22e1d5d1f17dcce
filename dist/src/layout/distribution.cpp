#include "skerry/distribution.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "skerry/detail/parallel.hpp"
#include "skerry/error.hpp"

namespace skerry {

Distribution::Distribution(Grid grid, Partition partition)
    : grid_(std::move(grid)), partition_(std::move(partition)) {
  if (partition_.pieces() != grid_.world().size()) {
    throw Error(Fault::bad_input, fmt::format("a partition into {} pieces does not fit {} ranks",
                                              partition_.pieces(), grid_.world().size()));
  }
  active_places_ = piece_size();
}

// The sort is stable, so putting a result back in order reads a few ascending streams.
Distribution::Distribution(Grid grid, Partition partition, std::span<const LocalIndex> degrees)
    : Distribution(std::move(grid), std::move(partition)) {
  if (degrees.size() != piece_size()) {
    throw Error(Fault::bad_input, fmt::format("{} degrees do not fit a piece of {} indices",
                                              degrees.size(), piece_size()));
  }
  constexpr LocalIndex hub = 4096;
  const auto bin_of = [&](LocalIndex degree) { return hub - std::min(degree, hub); };
  const int parts = detail::threads_for(degrees.size() / 8, grid_.threads());
  std::vector<std::vector<LocalIndex>> next(detail::to_size(parts),
                                            std::vector<LocalIndex>(hub + 1));
  const auto for_each_position = [&](auto visit) {
    detail::parallel_shares(
        parts, degrees.size(), [&](std::size_t part, std::size_t begin, std::size_t end) {
          for (auto position = static_cast<LocalIndex>(begin); position < end; ++position)
            visit(position, next[part][bin_of(degrees[position])]++);
        });
  };
  for_each_position([](LocalIndex, LocalIndex) {});
  LocalIndex total = 0;
  for (LocalIndex bin = 0; bin <= hub; ++bin) {
    for (std::vector<LocalIndex>& part : next) total += std::exchange(part[bin], total);
  }
  active_places_ = next.front()[bin_of(0)];
  const LocalIndex hubs = next.front()[bin_of(hub - 1)];

  reordered_ = true;
  positions_ = Buffer<LocalIndex>(degrees.size());
  places_ = Buffer<LocalIndex>(degrees.size());
  for_each_position([&](LocalIndex position, LocalIndex place) {
    positions_[places_[position] = place] = position;
  });
  std::stable_sort(positions_.begin(), positions_.begin() + hubs,
                   [&](LocalIndex a, LocalIndex b) { return degrees[a] > degrees[b]; });
  for (LocalIndex place = 0; place < hubs; ++place) places_[positions_[place]] = place;
}

Distribution Distribution::in_order(Grid grid, Partition partition, Buffer<LocalIndex> positions) {
  Distribution result(std::move(grid), std::move(partition));
  const std::size_t piece = result.piece_size();
  const auto refuse = [&] {
    throw Error(Fault::bad_input,
                fmt::format("an order must list each of a piece's {} positions once", piece));
  };
  if (positions.size() != piece) refuse();
  result.places_ = Buffer<LocalIndex>(piece);
  for (LocalIndex place = 0; place < piece; ++place) {
    if (positions[place] >= piece) refuse();
    result.places_[positions[place]] = place;
  }
  for (LocalIndex position = 0; position < piece; ++position) {
    if (positions[result.places_[position]] != position) refuse();
  }
  result.positions_ = std::move(positions);
  result.reordered_ = true;
  return result;
}

std::shared_ptr<const Distribution> Distribution::of_pieces(const Grid& grid, std::size_t count) {
  return std::make_shared<const Distribution>(grid,
                                              Partition::of_lengths(grid.world().allgather(count)));
}

Distribution Distribution::holding(Grid grid, Buffer<Index> indices, Buffer<LocalIndex> positions) {
  const Communicator world = grid.world();
  Partition partition = Partition::of_lengths(world.allgather(indices.size()));
  Distribution result = world.together(
      [&] { return in_order(std::move(grid), std::move(partition), std::move(positions)); });
  if (world.size() > 1) {
    result.migration_ = std::make_unique<detail::Migration>(world, result.partition_,
                                                            std::move(indices), result.places_);
  }
  return result;
}

std::optional<LocalIndex> Distribution::find(Index index) const {
  if (migration_) return migration_->position_of(index);
  const int rank = grid_.world().rank();
  if (partition_.owner(index) != rank) return std::nullopt;
  return partition_.position(index, rank);
}

int Distribution::holder_of(Index index) const {
  if (!migration_) return partition_.owner(index);
  return grid_.world().max(find(index) ? grid_.world().rank() : 0);
}

}  // namespace skerry
