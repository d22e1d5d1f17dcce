#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "skerry/vector_types.hpp"
#include "skerry/vertex_values.hpp"

// Operations on the vectors of vector_types.hpp. All are collective.
namespace skerry {

/// A copy of a Vector or a SparseVector on another distribution of the same ranks.
template <template <class> class Kind, class T>
Kind<T> redistribute(const Kind<T>& x, const SharedDistribution& distribution) {
  Kind<T> copy(distribution);
  detail::require_same_size(x.data(), copy.data());
  const std::vector<Index> indices = x.indices();
  copy.set(indices, x.values());
  return copy;
}

template <class T>
Vector<T> redistribute(const VertexValues<T>& x, const SharedDistribution& distribution) {
  return redistribute<Vector, T>(x, distribution);
}

/// A copy of x as a result by vertex.
template <class T>
VertexValues<T> by_vertex(const Vector<T>& x) {
  const Grid& grid = x.distribution()->grid();
  return {grid, IdTable::numbered(grid.context(), x.size(), 0), x.distribution()->partition(),
          x.values()};
}

/// The `count` highest values above 0 on every rank, falling, with ties by index.
template <Rankable T>
std::vector<VertexValue<T>> top(const Vector<T>& x, std::size_t count) {
  return top(x.distribution()->grid().context(), by_vertex(x), count);
}

/// The columns of a matrix, as `read_entries` gives it.
template <class T>
std::vector<Vector<T>> columns_of(const Entries& entries, const SharedDistribution& distribution) {
  std::vector<Vector<T>> columns;
  while (std::ssize(columns) < entries.columns) columns.emplace_back(distribution);
  std::vector<detail::VectorData*> data(columns.size());
  for (std::size_t k = 0; k < data.size(); ++k) data[k] = &columns[k].data();
  detail::set_columns(entries, data);
  return columns;
}

/// Writes Matrix Market, whole or not at all: an `array` if x is dense, and else `coordinate`.
template <ValueType T>
void write_vector(const AnyVector<T>& x, const std::string& path) {
  const detail::VectorData* only = &x.data();
  detail::write_vectors({&only, 1}, path);
}

/// The same for the columns of one `array`.
template <ValueType T>
void write_vectors(const std::vector<Vector<T>>& columns, const std::string& path) {
  std::vector<const detail::VectorData*> data;
  data.reserve(columns.size());
  for (const Vector<T>& column : columns) data.push_back(&column.data());
  detail::write_vectors(data, path);
}

}  // namespace skerry
