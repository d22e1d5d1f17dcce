#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "skerry/detail/matrix_data.hpp"

namespace skerry {

template <class T>
class ValueMap;

/// A sparse matrix on a grid, with its symmetry expanded and its repeats merged. T is any
/// `StoredType`; a matrix of structs comes from `apply`. It stays on its device between operations.
/// It keeps no reference to its entries. Copies share everything, new values too.
template <class T>
class Matrix {
 public:
  /// Collective. Lays the entries out by the plan's grid and order, for the plan's device. A square
  /// matrix gets one distribution for both sides. A value that T cannot hold is an Error.
  Matrix(const Entries& entries, const Plan& plan, MatrixOptions options = {}) requires ValueType<T>
      : data_(detail::make_matrix(detail::type_of<T>, entries, plan, options)) {}

  /// Collective. Lays them out by given distributions, which must be on one grid and fit the
  /// entries, or else it throws an Error.
  Matrix(const Entries& entries, std::shared_ptr<const Distribution> rows,
         std::shared_ptr<const Distribution> columns,
         MatrixOptions options = {}) requires ValueType<T>
      : data_(detail::make_matrix(detail::type_of<T>, entries, std::move(rows), std::move(columns),
                                  options)) {}

  Index rows() const { return data_->rows->size(); }
  Index columns() const { return data_->columns->size(); }
  /// Over all ranks.
  Index entries() const { return data_->entries; }
  /// If not, each entry counts as 1.
  bool has_values() const { return data_->options.values; }

  /// Collective. How far the ranks' entries stray from their mean at most, as a share of it.
  double imbalance() const { return data_->imbalance(); }
  /// Collective. Whether it is its own transpose, stored zeros included.
  bool is_symmetric() const { return data_->is_symmetric(); }

  const Grid& grid() const { return data_->grid(); }
  const std::shared_ptr<const Distribution>& row_distribution() const { return data_->rows; }
  const std::shared_ptr<const Distribution>& column_distribution() const { return data_->columns; }

  /// Collective. This rank's block, by global indices. `sorted` puts all ranks' in order. Structs
  /// are left out.
  Entries local_entries() const {
    Entries entries = data_->local_entries();
    if constexpr (RecordType<T>) entries.values = {};
    return entries;
  }
  /// Collective. The values of those entries.
  Buffer<T> local_values() const { return data_->local_values().template as<T>(); }

  /// Collective. Takes a new value for each of this rank's tuples that `map` was made of. Prepared
  /// products keep their structure, and follow when they are next used. The map of another matrix,
  /// or another number of values, is an Error.
  void replace_values(const ValueMap<T>& map, std::span<const T> values) {
    detail::replace_values(*data_, *map.routes_, std::as_bytes(values));
  }
  /// Collective. The same with the values of another matrix, on the device. It is an Error unless
  /// that has its entries in the same places.
  void replace_values(const Matrix& values) { detail::replace_values(*data_, values.data_); }

  // For the operations; not promised.
  explicit Matrix(std::shared_ptr<detail::MatrixData> data) : data_(std::move(data)) {}
  const std::shared_ptr<detail::MatrixData>& data() const { return data_; }
  std::shared_ptr<detail::MatrixData> release() && { return std::move(data_); }
  const detail::Block<std::byte>& block() const { return data_->block(); }

 private:
  std::shared_ptr<detail::MatrixData> data_;
};

/// Where some tuples lie in a matrix, so that new values for them take one exchange.
template <class T>
class ValueMap {
 public:
  /// Collective. Throws an Error unless the matrix has values, and each of the entries. Those that
  /// they leave out will keep their values. Neither need outlive the map.
  ValueMap(const Matrix<T>& matrix, const Entries& entries)
      : routes_(detail::find_routes(matrix.data(), entries)) {}

 private:
  friend class Matrix<T>;
  std::shared_ptr<const detail::ValueRoutes> routes_;
};

/// Collective. Writes Matrix Market by row and then by column, whole or not at all, and holds only
/// a batch of rows a second time.
template <ValueType T>
void write_matrix(const Matrix<T>& matrix, const std::string& path) {
  detail::write_matrix(*matrix.data(), path);
}

/// Collective. The same entries with their symmetry expanded and their repeats added up, by row and
/// then by column, over the ranks in order. A pattern gets integers, which count its repeats.
Entries sorted(const Entries& entries);

}  // namespace skerry
