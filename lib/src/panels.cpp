#include "skerry/detail/panels.hpp"

#include <numeric>

#include "skerry/detail/parallel.hpp"

namespace skerry::detail {
namespace {

std::vector<Extent> column_ranges(const Submatrix& matrix, std::size_t limit) {
  if (matrix.entries() < limit) return {{0, matrix.width}};
  Buffer<LocalIndex> lengths(matrix.width);
  for (const Portion& portion : matrix.portions) {
    for (const LocalIndex column : std::span(portion.columns, portion.rows().entries()))
      ++lengths[column];
  }
  return ranges_within(lengths, limit);
}

Panel copy_of(const Submatrix& matrix, Extent columns, Type type, BlockValues values, int threads) {
  std::vector<Portion> parts(matrix.portions.size());
  parallel_tasks(threads, parts.size(), [&](std::size_t i) {
    const Portion& portion = matrix.portions[i];
    parts[i] = trimmed(portion, {0, portion.rows().height()}, columns,
                       [&](LocalIndex) { return columns; });
  });
  Panel panel{0, static_cast<LocalIndex>(columns.offset), static_cast<LocalIndex>(columns.count),
              Buffer<LocalIndex>(matrix.height + 1)};
  for (const Portion& part : parts) {
    LocalIndex* offsets = &panel.offsets[part.first_row];
    for (std::size_t i = 1; i < part.offsets.size(); ++i) offsets[i] = offsets[0] + part.offsets[i];
  }
  panel.make_room(panel.offsets[matrix.height], bytes_of(type));
  for (const Portion& part : parts) {
    const std::size_t first = panel.offsets[part.first_row];
    std::ranges::copy(part.own_columns, &panel.own_columns[first]);
    LaidValues laid(type, part, part.rows(), {}, threads);
    laid.load(values, threads);
    std::ranges::copy(laid.bytes(), &panel.own_values[first * bytes_of(type)]);
  }
  return panel;
}

}  // namespace

Panel Panel::empty(Extent rows, LocalIndex width) {
  return {static_cast<LocalIndex>(rows.offset), 0, width, Buffer<LocalIndex>(rows.count + 1)};
}

Panel Panel::with_room(std::size_t first_row, LocalIndex width, std::span<const LocalIndex> lengths,
                       std::size_t value_bytes) {
  Panel panel = empty({first_row, lengths.size()}, width);
  std::partial_sum(lengths.begin(), lengths.end(), panel.offsets.begin() + 1);
  panel.make_room(panel.rows().entries(), value_bytes);
  return panel;
}

void Panel::make_room(std::size_t entries, std::size_t value_bytes) {
  own_columns = Buffer<LocalIndex>(entries);
  own_values = Buffer<std::byte>(entries * value_bytes);
  columns = own_columns.data();
  values = value_bytes > 0 ? own_values.data() : nullptr;
}

Panel Panel::structure_of(Extent range) const {
  const Rows some = rows().part({range.offset - first_row, range.count});
  Panel part = empty(range, width);
  for (std::size_t i = 0; i <= range.count; ++i) part.offsets[i] = some.offsets[i] - some.first();
  part.make_room(some.entries(), 0);
  std::copy_n(columns + some.first(), some.entries(), part.own_columns.data());
  return part;
}

Panel Panel::room_for_transpose(Type type) const {
  Panel panel{first_column, first_row, rows().height(), Buffer<LocalIndex>(width + 1)};
  panel.make_room(rows().entries(), bytes_of(type));
  return panel;
}

std::vector<Extent> ranges_within(std::span<const LocalIndex> lengths, std::size_t limit) {
  std::vector<Extent> ranges(1);
  std::size_t sum = 0;
  for (std::size_t i = 0; i < lengths.size(); ++i) {
    if (sum > 0 && sum + lengths[i] >= limit) {
      ranges.push_back({i, 0});
      sum = 0;
    }
    sum += lengths[i];
    ++ranges.back().count;
  }
  return ranges;
}

Block<std::byte> block_of(std::vector<Panel> panels, Axis rows, Axis columns,
                          const LocalIndex* rows_at, int threads) {
  Block<std::byte> block{{rows, columns, {}, {}}, {}};
  Buffer<Word> stored(rows.words());
  LocalIndex first_slot = 0;
  for (Panel& panel : panels) {
    Shard shard{0, 0, first_slot, std::move(panel.offsets), std::move(panel.own_columns)};
    LocalIndex count = 0;
    for (LocalIndex i = 0; i + 1 < shard.offsets.size(); ++i) {
      if (shard.offsets[i + 1] == shard.offsets[count]) continue;
      const LocalIndex row =
          rows_at != nullptr ? rows_at[panel.first_row + i] : panel.first_row + i;
      if (count == 0) shard.first_row = row;
      shard.end_row = row + 1;
      shard.offsets[++count] = shard.offsets[i + 1];
      set_bit(stored.data(), row);
    }
    if (count == 0) continue;
    shard.offsets.truncate(count + 1);
    parallel_for(threads, columns.pieces > 1 ? shard.columns.size() : 0,
                 [&](std::size_t at) { shard.columns[at] = columns.index_at(shard.columns[at]); });
    block.pattern.shards.push_back(std::move(shard));
    block.values.push_back(std::move(panel.own_values));
    first_slot += count;
  }
  block.pattern.stored = IndexSet(std::move(stored));
  return block;
}

std::vector<Panel> cut_into_panels(Submatrix matrix, Type type, BlockValues values,
                                   std::size_t limit, int threads) {
  limit = std::min<std::size_t>(limit, std::numeric_limits<std::int32_t>::max());
  std::vector<Panel> panels;
  Portion& first = matrix.portions.front();
  const bool is_block = matrix.portions.size() == 1 && first.sources.empty() && !values.empty() &&
                        first.rows().entries() > 0;
  if (is_block && matrix.entries() < limit) {
    panels.push_back(
        {0, 0, matrix.width, std::move(first.offsets), first.columns, values[first.shard].data()});
    return panels;
  }
  for (const Extent columns : column_ranges(matrix, limit)) {
    panels.push_back(copy_of(matrix, columns, type, values, threads));
  }
  return panels;
}

}  // namespace skerry::detail
