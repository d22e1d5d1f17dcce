#include "skerry/detail/formats/slices.hpp"

#include "skerry/detail/parallel.hpp"
#include "skerry/error.hpp"
#include "sort_by_key.hpp"

namespace skerry::detail {
namespace {

struct Piece {
  LocalIndex key;  // How much shorter it is than the longest can be.
  LocalIndex row;
  LocalIndex number;
};

// Pieces with the same number stay together, since they tend to lie in the same columns.
std::vector<Piece> sorted_pieces(const Rows& rows, Extent window, LocalIndex longest) {
  std::vector<Piece> pieces;
  const auto add = [&](LocalIndex row, LocalIndex number) {
    pieces.push_back(
        {longest - std::min(longest, rows.length(row) - number * longest), row, number});
  };
  for (auto row = static_cast<LocalIndex>(window.offset); row < window.end(); ++row) add(row, 0);
  std::size_t next = 0;
  while (next < pieces.size()) {
    const Piece piece = pieces[next++];
    if (rows.length(piece.row) > (piece.number + 1) * longest) add(piece.row, piece.number + 1);
  }
  std::vector<Piece> scratch;
  sort_by_key(std::span(pieces), static_cast<int>(std::bit_width(longest)), scratch);
  return pieces;
}

}  // namespace

Slices Slices::of(const Rows& rows, Shape shape, EntryOrder& order, int threads) {
  Slices slices{rows.height(), shape.lanes};
  const LocalIndex longest = shape.longest_piece;
  Buffer<LocalIndex> later_before(rows.height() + 1);
  for (LocalIndex row = 0; row < rows.height(); ++row) {
    later_before[row + 1] = later_before[row] + (std::max(rows.length(row), 1U) - 1) / longest;
  }
  slices.later_rows = Buffer<LocalIndex>(later_before[rows.height()]);

  std::vector<std::vector<Piece>> windows(divide_up(rows.height(), shape.window));
  parallel_chunks(threads, rows.height(), shape.window, [&](std::size_t begin, std::size_t end) {
    windows[begin / shape.window] = sorted_pieces(rows, {begin, end - begin}, longest);
  });
  std::vector<std::size_t> first_slices;
  std::vector<LocalIndex> starts;
  std::size_t total = 0;
  for (const std::vector<Piece>& pieces : windows) {
    first_slices.push_back(starts.size());
    for (std::size_t first = 0; first < pieces.size(); first += shape.lanes) {
      starts.push_back(static_cast<LocalIndex>(total));
      total += std::size_t{longest - pieces[first].key} * shape.lanes;
    }
  }
  if (total >= padding)
    throw Error(Fault::resources, "a shard is too large for the variant sliced");

  slices.starts = Buffer<LocalIndex>(starts);
  slices.lanes = Buffer<Lane>(starts.size() * shape.lanes);
  slices.columns = Columns::room_for(rows, total, false, threads);
  order = EntryOrder(total);
  const auto lay_out = [&](std::size_t slice, std::span<const Piece> pieces) {
    const LocalIndex start = starts[slice];
    std::fill_n(&order[start], (longest - pieces.front().key) * shape.lanes, padding);
    std::fill_n(&slices.lanes[slice * shape.lanes], shape.lanes, Lane{padding, 0});
    for (LocalIndex lane = 0; lane < pieces.size(); ++lane) {
      const auto [key, row, number] = pieces[lane];
      const LocalIndex later = later_before[row] + number - 1;
      if (number > 0) slices.later_rows[later] = row;
      slices.lanes[slice * shape.lanes + lane] = {number == 0 ? row : rows.height() + later,
                                                  longest - key};
      for (LocalIndex k = 0, at = start + lane; k < longest - key; ++k, at += shape.lanes) {
        order[at] = rows.offsets[row] + number * longest + k;
        slices.columns.set(at, row, rows.columns[order[at]]);
      }
    }
  };
  parallel_tasks(threads, windows.size(), [&](std::size_t w) {
    const std::span<const Piece> pieces = windows[w];
    for (std::size_t first = 0; first < pieces.size(); first += shape.lanes) {
      lay_out(first_slices[w] + first / shape.lanes,
              pieces.subspan(first, std::min<std::size_t>(shape.lanes, pieces.size() - first)));
    }
  });
  return slices;
}

}  // namespace skerry::detail
