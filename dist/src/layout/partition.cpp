#include "skerry/partition.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "skerry/detail/arithmetic.hpp"
#include "skerry/error.hpp"

namespace skerry {
namespace {

void require_divisible(Index size, int pieces) {
  if (size >= 0 && pieces > 0) return;
  throw Error(Fault::bad_input,
              fmt::format("{} indices cannot be cut into {} pieces", size, pieces));
}

}  // namespace

Partition::Partition(Index size, int pieces, std::vector<Index> starts)
    : size_(size), pieces_(pieces), starts_(std::move(starts)) {
  const auto count = static_cast<unsigned>(pieces);
  shift_ = std::has_single_bit(count) ? std::countr_zero(count) : -1;

  constexpr std::size_t largest_piece = std::size_t{1} << 31;
  for (int rank = 0; rank < pieces; ++rank) {
    if (piece_size(rank) <= largest_piece) continue;
    throw Error(Fault::resources,
                fmt::format("a rank can own {} rows or vertices, but one would get {} of {}; use "
                            "more ranks",
                            largest_piece, piece_size(rank), size));
  }
}

Partition Partition::dealt(Index size, int pieces) {
  require_divisible(size, pieces);
  return {size, pieces, {}};
}

Partition Partition::even(Index size, int pieces) {
  require_divisible(size, pieces);
  std::vector<Index> starts;
  for (int rank = 0; rank <= pieces; ++rank) {
    starts.push_back(detail::share_start(size, rank, pieces));
  }
  return ranges(std::move(starts));
}

Partition Partition::ranges(std::vector<Index> starts) {
  if (starts.size() < 2 || starts.front() != 0 || !std::is_sorted(starts.begin(), starts.end())) {
    throw Error(Fault::bad_input,
                "a partition needs one start per rank and the end, rising from 0");
  }
  const Index size = starts.back();
  const int pieces = static_cast<int>(starts.size() - 1);
  return {size, pieces, std::move(starts)};
}

Partition Partition::of_lengths(std::span<const std::size_t> lengths) {
  std::vector<Index> starts{0};
  for (const std::size_t length : lengths)
    starts.push_back(starts.back() + static_cast<Index>(length));
  return ranges(std::move(starts));
}

std::size_t Partition::piece_size(int rank) const {
  return detail::to_size(starts_.empty() ? detail::divide_up(size_ - rank, pieces_)
                                         : start(rank + 1) - start(rank));
}

}  // namespace skerry
