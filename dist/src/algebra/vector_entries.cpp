// Between vectors and the Entries that files are read into and written from.

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "layout/entry_values.hpp"
#include "layout/sound_entries.hpp"
#include "skerry/detail/arithmetic.hpp"
#include "skerry/detail/vector_data.hpp"
#include "skerry/error.hpp"
#include "skerry/matrix.hpp"

namespace skerry::detail {
namespace {

// Takes the tuples that have these `numbers`, by their rows or else by their columns.
void set_from(VectorData& vector, const Entries& entries, std::span<const std::size_t> numbers,
              bool by_rows) {
  std::vector<Index> indices;
  const auto values = vector.grid().world().together([&] {
    return with_type(vector.type(), [&]<class T>(T) {
      Buffer<T> converted(numbers.size());
      for (const std::size_t i : numbers) {
        converted[indices.size()] = value_at<T>(entries, i);
        indices.push_back(by_rows ? entries.tuples[i].row() : entries.tuples[i].column());
      }
      return std::move(converted).template as<std::byte>();
    });
  });
  vector.set(indices, values);
}

std::vector<std::size_t> numbers_of_tuples(const Entries& entries, Type type) {
  require_sound(entries);
  require_convertible(entries, type);
  auto numbers = entries.context.world().together(
      [&] { return std::vector<std::size_t>(entries.tuples.size()); });
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

}  // namespace

void VectorData::set(const Entries& entries) {
  const Index size = distribution_->size();
  const bool is_column = entries.rows == size && entries.columns == 1;
  if (!is_column && (entries.rows != 1 || entries.columns != size)) {
    throw Error(Fault::bad_input, fmt::format("a {} x {} matrix is no vector of {}", entries.rows,
                                              entries.columns, size));
  }
  set_from(*this, entries, numbers_of_tuples(entries, type_), is_column);
}

void set_columns(const Entries& entries, std::span<VectorData* const> columns) {
  if (columns.empty()) return;
  const Index size = columns[0]->distribution()->size();
  if (entries.rows != size) {
    throw Error(Fault::bad_input, fmt::format("a {} x {} matrix has no columns of {}", entries.rows,
                                              entries.columns, size));
  }
  if (entries.symmetry != Symmetry::general) return set_columns(sorted(entries), columns);
  std::vector<std::size_t> numbers = numbers_of_tuples(entries, columns[0]->type());
  const auto column_of = [&](std::size_t i) { return to_size(entries.tuples[i].column()); };
  std::ranges::stable_sort(numbers, {}, column_of);
  for (std::size_t k = 0; k < columns.size(); ++k) {
    const auto first = std::ranges::lower_bound(numbers, k, {}, column_of);
    const auto end = std::ranges::upper_bound(numbers, k, {}, column_of);
    set_from(*columns[k], entries, {first, end}, true);
  }
}

Entries VectorData::entries() const {
  const std::vector<Index> rows = indices();
  const Buffer<std::byte> bytes = values();
  Entries mine{grid().context(), distribution_->size(), 1};
  grid().world().together([&] {
    mine.tuples = Buffer<Tuple>(rows.size());
    std::ranges::transform(rows, mine.tuples.begin(), [](Index row) { return Tuple(row, 0); });
    with_type(type_, [&]<class T>(T) {
      std::copy_n(as<T>(bytes.data()), rows.size(),
                  mine.values.emplace<Buffer<Stored<T>>>(rows.size()).begin());
    });
  });
  return sorted(mine);
}

}  // namespace skerry::detail
