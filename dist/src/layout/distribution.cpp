#include "skerry/distribution.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>
#include <vector>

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
  std::vector<LocalIndex> next(hub + 1);
  for (const LocalIndex degree : degrees) ++next[bin_of(degree)];
  LocalIndex total = 0;
  for (LocalIndex& first : next) total += std::exchange(first, total);
  active_places_ = next[bin_of(0)];

  reordered_ = true;
  positions_ = Buffer<LocalIndex>(degrees.size());
  for (LocalIndex position = 0; position < total; ++position) {
    positions_[next[bin_of(degrees[position])]++] = position;
  }
  std::stable_sort(positions_.begin(), positions_.begin() + next[bin_of(hub)],
                   [&](LocalIndex a, LocalIndex b) { return degrees[a] > degrees[b]; });
  places_ = Buffer<LocalIndex>(degrees.size());
  for (LocalIndex place = 0; place < total; ++place) places_[positions_[place]] = place;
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
  std::vector<Index> starts{0};
  for (const std::size_t piece : grid.world().allgather(count))
    starts.push_back(starts.back() + static_cast<Index>(piece));
  return std::make_shared<const Distribution>(grid, Partition::ranges(std::move(starts)));
}

}  // namespace skerry
