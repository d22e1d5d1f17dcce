#pragma once

#include <map>

#include "support/matrices.hpp"

namespace skerry::test {

using Place = std::pair<Index, Index>;

/// The serial reference for the matrix algebra, which every rank holds.
template <class T>
struct Whole {
  Index rows;
  Index columns;
  std::map<Place, T> cells;

  friend bool operator==(const Whole&, const Whole&) = default;

  std::vector<std::pair<Index, T>> row(Index i) const {
    std::vector<std::pair<Index, T>> found;
    for (auto cell = cells.lower_bound({i, 0}); cell != cells.end() && cell->first.first == i;
         ++cell)
      found.emplace_back(cell->first.second, cell->second);
    return found;
  }

  template <class Keeps>
  Whole where(Keeps keeps) const {
    Whole result = *this;
    std::erase_if(result.cells, [&](const auto& cell) { return !keeps(cell.first, cell.second); });
    return result;
  }

  template <class Function>
  Whole mapped(Function function) const {
    Whole result = *this;
    for (auto& [place, value] : result.cells) value = function(place, value);
    return result;
  }

  Whole transposed() const {
    Whole result{columns, rows, {}};
    for (const auto& [place, value] : cells) result.cells[{place.second, place.first}] = value;
    return result;
  }

  PlainMatrix plain() const {
    PlainMatrix matrix{"whole", rows, columns, {}};
    for (const auto& [place, value] : cells)
      matrix.cells.push_back({place.first, place.second, static_cast<int>(value)});
    return matrix;
  }
};

/// Collective. A matrix that repeats or miscounts an entry gets no rows, so that it equals none.
template <class T>
Whole<T> whole_of(const Matrix<T>& matrix) {
  const Communicator& world = matrix.grid().world();
  const std::vector<Tuple> tuples = world.concatenate<Tuple>(matrix.local_entries().tuples);
  const std::vector<T> values = world.concatenate<T>(matrix.local_values());
  Whole<T> whole{matrix.rows(), matrix.columns(), {}};
  for (std::size_t i = 0; i < tuples.size(); ++i)
    whole.cells[{tuples[i].row(), tuples[i].column()}] = values[i];
  if (whole.cells.size() != tuples.size() || std::ssize(tuples) != matrix.entries())
    whole.rows = -1;
  return whole;
}

}  // namespace skerry::test
