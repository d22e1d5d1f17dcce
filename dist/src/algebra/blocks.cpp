#include "algebra/blocks.hpp"

#include <numeric>

#include "layout/assembly.hpp"
#include "skerry/detail/router.hpp"
#include "skerry/detail/spgemm_kernels.hpp"

namespace skerry::detail {

Buffer<Index> global_indices(const Buffer<LocalIndex>& local, const Axis& axis,
                             const Communicator& owners, const Distribution& distribution) {
  const Grid& grid = distribution.grid();
  auto indices = grid.world().together([&] { return Buffer<Index>(local.size()); });
  Router router(owners, grid.threads());
  const auto ask = [&](std::size_t first, std::size_t count) {
    const auto places = router.send(
        count, [&](std::size_t i) { return axis.piece_of(local[first + i]); },
        [&](std::size_t i, int) { return axis.place_of(local[first + i]); });
    router.reply([&](std::size_t k) { return distribution.index_at(places[k]); },
                 [&](std::size_t i, Index index) { indices[first + i] = index; });
  };
  grid.world().together([&] { in_batches(owners, grid.threads(), local.size(), ask); });
  return indices;
}

BlockRow row_at(const MatrixData& matrix, LocalIndex slot) {
  const std::size_t number = matrix.block().pattern.shard_of(slot);
  const Shard& shard = matrix.block().pattern.shards[number];
  const LocalIndex* bounds = &shard.offsets[slot - shard.first_slot];
  return {{shard.columns.data() + bounds[0], shard.columns.data() + bounds[1]},
          matrix.options.values ? &matrix.block().values[number][bounds[0] * bytes_of(matrix.type)]
                                : nullptr};
}

void copy_values(const BlockRow& row, Extent entries, Type type, std::byte* to) {
  with_type(type, [&]<class T>(T) {
    if (row.values == nullptr) {
      std::fill_n(as<T>(to), entries.count, T(1));
    } else {
      std::copy_n(as<T>(row.values) + entries.offset, entries.count, as<T>(to));
    }
  });
}

Numbering number_columns(const MatrixData& matrix) {
  const Grid& grid = matrix.grid();
  const Pattern& pattern = matrix.block().pattern;
  if (grid.shape().rows == 1) return {pattern.columns, 0, matrix.columns->piece_size()};
  return grid.world().together(
      [&] { return number_used(pattern, nullptr, grid.threads()).second; });
}

Buffer<Index> global_rows(const MatrixData& matrix) {
  const Pattern& pattern = matrix.block().pattern;
  return global_indices(matrix.grid().world().together([&] { return pattern.stored.list(); }),
                        pattern.rows, matrix.grid().along_row(), *matrix.rows);
}

Buffer<Index> global_columns(const MatrixData& matrix, const Numbering& numbers) {
  return global_indices(matrix.grid().world().together([&] { return numbers.indices(); }),
                        matrix.block().pattern.columns, matrix.grid().along_column(),
                        *matrix.columns);
}

MatrixData trimmed(const MatrixData& matrix, const Kept& kept, bool with_values, std::size_t room) {
  const Pattern& old = matrix.block().pattern;
  const Grid& grid = matrix.grid();
  MatrixData result{matrix.type, matrix.rows, matrix.columns, matrix.options};
  result.options.values = with_values && matrix.options.values;
  result.set_block(grid.world().together([&] {
    const std::size_t bytes = result.options.values ? bytes_of(matrix.type) : 0;
    std::vector<LocalIndex> slots;
    std::vector<LocalIndex> rows;
    std::vector<LocalIndex> lengths;
    old.stored.for_each([&](LocalIndex row, LocalIndex slot) {
      const std::size_t length = kept(row, slot);
      if (length == 0) return;
      slots.push_back(slot);
      rows.push_back(row);
      lengths.push_back(static_cast<LocalIndex>(length));
    });
    require_room(std::accumulate(lengths.begin(), lengths.end(), std::size_t{0}),
                 std::min(room, grid.context().free_memory() / (bytes + sizeof(LocalIndex))));
    std::vector<Panel> panels;
    for (const Extent range : ranges_within(lengths, result.panel_limit())) {
      Panel& panel = panels.emplace_back(
          Panel::with_room(range.offset, 0, {lengths.data() + range.offset, range.count}, bytes));
      const auto copy = [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) {
          const BlockRow row = row_at(matrix, slots[range.offset + i]);
          const std::size_t length = panel.rows().length(i);
          std::copy_n(row.columns.data(), length, &panel.own_columns[panel.offsets[i]]);
          std::copy_n(row.values, length * bytes, &panel.own_values[panel.offsets[i] * bytes]);
        }
      };
      parallel_chunks(grid.threads(), range.count, 1024, copy);
    }
    // On an axis of one piece, columns stay as they are.
    Block<std::byte> block = block_of(std::move(panels), old.rows, Axis(), rows.data(), 1);
    block.pattern.columns = old.columns;
    if (bytes == 0) block.values.clear();
    return block;
  }));
  return result;
}

MatrixData rows_between(const MatrixData& matrix, const Buffer<Index>& rows, Index first, Index end,
                        std::size_t room) {
  const auto kept = [&](LocalIndex, LocalIndex slot) {
    return rows[slot] >= first && rows[slot] < end ? matrix.block().pattern.row_at(slot).size() : 0;
  };
  return trimmed(matrix, kept, true, room);
}

std::shared_ptr<const MatrixData> laid_as(const std::shared_ptr<const MatrixData>& matrix,
                                          const std::shared_ptr<const Distribution>& rows,
                                          const std::shared_ptr<const Distribution>& columns) {
  if (matrix->rows->is_like(*rows) && matrix->columns->is_like(*columns)) return matrix;
  auto copy =
      std::make_shared<MatrixData>(MatrixData{matrix->type, rows, columns, matrix->options});
  copy->options.transposed = false;
  copy->drops_idle = true;
  copy->set_block(assemble_block(matrix->local_entries(), *copy));
  return copy;
}

}  // namespace skerry::detail
