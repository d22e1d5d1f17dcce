#include "skerry/detail/panels.hpp"

#include <cstring>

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
  std::vector<Extent> ranges(1);
  std::size_t entries = 0;
  for (LocalIndex column = 0; column < matrix.width; ++column) {
    if (entries > 0 && entries + lengths[column] >= limit) {
      ranges.push_back({column, 0});
      entries = 0;
    }
    entries += lengths[column];
    ++ranges.back().count;
  }
  return ranges;
}

void make_room(Panel& panel, std::size_t entries, Type type) {
  panel.own_columns = Buffer<LocalIndex>(entries);
  panel.own_values = Buffer<std::byte>(entries * bytes_of(type));
  panel.columns = panel.own_columns.data();
  panel.values = panel.own_values.data();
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
  make_room(panel, panel.offsets[matrix.height], type);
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

Panel Panel::room_for_transpose(Type type) const {
  Panel panel{first_column, first_row, rows().height(), Buffer<LocalIndex>(width + 1)};
  make_room(panel, rows().entries(), type);
  return panel;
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
