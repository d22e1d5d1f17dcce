#include "algebra/solve/own_rows.hpp"

#include <numeric>

#include "algebra/blocks.hpp"
#include "communication/transfers.hpp"
#include "skerry/detail/parallel_sort.hpp"
#include "skerry/error.hpp"

namespace skerry::detail {
namespace {

// The block's entries as they lie, each as its row's place and its column's index.
Buffer<Tuple> cells_of(const MatrixData& matrix, std::vector<Extent>& by_owner) {
  const Grid& grid = matrix.grid();
  const Pattern& pattern = matrix.block().pattern;
  const Numbering used = number_columns(matrix);
  const Buffer<Index> indices = global_columns(matrix, used);
  auto cells = grid.world().together([&] { return Buffer<Tuple>(pattern.entries()); });
  std::vector<std::size_t> counts(to_size(pattern.rows.pieces));
  Tuple* next = cells.data();
  pattern.stored.for_each([&](LocalIndex row, LocalIndex slot) {
    counts[pattern.rows.piece_of(row)] += pattern.row_at(slot).size();
    for (const LocalIndex column : pattern.row_at(slot))
      *next++ = Tuple(pattern.rows.place_of(row), indices[used(column)]);
  });
  by_owner = Communicator::back_to_back(counts);
  return cells;
}

}  // namespace

OwnRows::OwnRows(const MatrixData& matrix, Triangle side, Reach columns_wanted)
    : triangle(side),
      is_alone(matrix.grid().world().size() == 1 || columns_wanted == Reach::own_columns),
      source_count(matrix.block().pattern.entries()) {
  const Communicator& world = matrix.grid().world();
  const std::size_t entries = matrix.block().pattern.entries();
  if (!is_alone || matrix.rows->is_reordered() || matrix.columns->is_reordered() ||
      world.any(entries + matrix.rows->piece_size() >= padding)) {
    gather(matrix);
    return;
  }
  matrix.grid().context().require_memory(
      static_cast<double>(entries * 2 * sizeof(LocalIndex) + 32 * matrix.rows->piece_size()),
      "analysing the triangle");
  world.together([&] { cut_at_diagonal(matrix); });
}

void OwnRows::cut_at_diagonal(const MatrixData& matrix) {
  const Pattern& pattern = matrix.block().pattern;
  const int threads = matrix.grid().threads();
  const bool is_lower = triangle == Triangle::lower;
  offsets = Buffer<LocalIndex>(matrix.rows->piece_size() + 1);
  pivots = Buffer<LocalIndex>(matrix.rows->piece_size());
  parallel_for(threads, pivots.size(), [&](std::size_t row) { pivots[row] = padding; });
  const int rank = matrix.grid().world().rank();
  const LocalIndex first_row = pattern.rows.start(matrix.grid().column_of(rank));
  const LocalIndex first_column = pattern.columns.start(matrix.grid().row_of(rank));
  const auto size = static_cast<LocalIndex>(pivots.size());
  // Goes through each own row from its far end towards the diagonal. Other pieces' places wrap
  // around, or lie beyond the size.
  const auto for_each_inside = [&](auto visit) {
    pattern.stored.for_each(threads, [&](LocalIndex in_block, LocalIndex slot) {
      const LocalIndex row = in_block - first_row;
      if (row >= size) return;
      const std::span<const LocalIndex> all = pattern.row_at(slot);
      const std::size_t first = pattern.entries_before(slot);
      for (std::size_t k = 0, count = 0; k < all.size(); ++k) {
        const std::size_t at = is_lower ? k : all.size() - 1 - k;
        const LocalIndex column = all[at] - first_column;
        if (column >= size) continue;
        if (column == row) pivots[row] = static_cast<LocalIndex>(first + at);
        if (is_lower ? column >= row : column <= row) break;
        visit(row, static_cast<LocalIndex>(count++), column, static_cast<LocalIndex>(first + at));
      }
    });
  };
  for_each_inside(
      [&](LocalIndex row, LocalIndex k, LocalIndex, LocalIndex) { offsets[row + 1] = k + 1; });
  parallel_partial_sum(threads, offsets);
  columns = Buffer<LocalIndex>(offsets.end()[-1]);
  sources = Buffer<LocalIndex>(columns.size());
  for_each_inside([&](LocalIndex row, LocalIndex k, LocalIndex column, LocalIndex source) {
    columns[offsets[row] + k] = column;
    sources[offsets[row] + k] = source;
  });
}

void OwnRows::gather(const MatrixData& matrix) {
  const Grid& grid = matrix.grid();
  const Communicator& world = grid.world();
  const Distribution& distribution = *matrix.rows;
  const std::size_t piece = distribution.piece_size();
  grid.context().require_memory(
      static_cast<double>(matrix.block().pattern.entries() * 2 * sizeof(Tuple) + 32 * piece),
      "analysing the triangle");
  Buffer<Tuple> cells = cells_of(matrix, sent_);
  received_ = grid.along_row().announce(sent_);
  if (grid.shape().columns > 1) {
    auto arrived = world.together([&] { return Buffer<Tuple>(received_.back().end()); });
    grid.along_row().all_to_all(cells.data(), sent_, arrived.data(), received_);
    cells = std::move(arrived);
  }
  source_count = cells.size();

  world.together([&] {
    if (cells.size() + piece >= padding) {
      throw Error(Fault::resources,
                  "a triangular solve takes under 2^32 entries on a rank; use more ranks");
    }
    const auto row_of = [&](Tuple cell) {
      return distribution.index_at(static_cast<LocalIndex>(cell.row()));
    };
    const auto is_inside = [&](Tuple cell) {
      if (is_alone && !distribution.find(cell.column())) return false;
      return triangle == Triangle::lower ? cell.column() < row_of(cell)
                                         : cell.column() > row_of(cell);
    };
    offsets = Buffer<LocalIndex>(piece + 1);
    pivots = Buffer<LocalIndex>(piece);
    std::ranges::fill(pivots, padding);
    for (LocalIndex source = 0; source < cells.size(); ++source) {
      const Tuple cell = cells[source];
      if (cell.column() == row_of(cell)) pivots[to_size(cell.row())] = source;
      if (!is_inside(cell)) continue;
      ++offsets[to_size(cell.row()) + 1];
      if (!distribution.find(cell.column())) ghosts.push_back(cell.column());
    }
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
    parallel_sort(grid.threads(), std::span(ghosts));
    ghosts.erase(std::unique(ghosts.begin(), ghosts.end()), ghosts.end());
    ghosts.shrink_to_fit();

    columns = Buffer<LocalIndex>(offsets[piece]);
    sources = Buffer<LocalIndex>(columns.size());
    Buffer<LocalIndex> next{std::span<const LocalIndex>(offsets)};
    for (std::size_t k = 0; k < cells.size(); ++k) {
      const std::size_t source = triangle == Triangle::lower ? k : cells.size() - 1 - k;
      if (is_inside(cells[source]))
        sources[next[to_size(cells[source].row())]++] = static_cast<LocalIndex>(source);
    }
    parallel_for(grid.threads(), columns.size(), [&](std::size_t at) {
      const Index column = cells[sources[at]].column();
      const std::optional<LocalIndex> position = distribution.find(column);
      columns[at] =
          position
              ? distribution.place_of(*position)
              : static_cast<LocalIndex>(
                    piece + to_size(std::ranges::lower_bound(ghosts, column) - ghosts.begin()));
    });
  });
}

const std::byte* OwnRows::values_of(const MatrixData& matrix, Buffer<std::byte>& room) const {
  const Grid& grid = matrix.grid();
  const std::size_t bytes = bytes_of(matrix.type);
  const std::byte* own = grid.world().together([&] {
    if (matrix.block().values.size() == 1) return matrix.block().values.front().data();
    room = Buffer<std::byte>(matrix.block().pattern.entries() * bytes);
    std::byte* next = room.data();
    for (const Buffer<std::byte>& part : matrix.block().values)
      next = std::ranges::copy(part, next).out;
    if (!matrix.options.values) copy_values({}, {0, room.size() / bytes}, matrix.type, room.data());
    return std::as_const(room).data();
  });
  if (sent_.size() <= 1) return own;
  auto arrived =
      grid.world().together([&] { return Buffer<std::byte>(received_.back().end() * bytes); });
  grid.along_row().all_to_all(own, in_bytes(sent_, bytes), arrived.data(),
                              in_bytes(received_, bytes));
  room = std::move(arrived);
  return room.data();
}

}  // namespace skerry::detail
