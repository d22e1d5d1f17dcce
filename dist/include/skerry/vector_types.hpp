#pragma once

#include <memory>
#include <span>
#include <vector>

#include "skerry/detail/vector_data.hpp"
#include "skerry/vertex.hpp"

// Vectors lie on the device of their distribution's grid, and stay there between operations. T is
// `StoredType`. They move, but never copy by accident. All but `size` and `distribution` is
// collective. An index outside the vector, or a length that does not fit, is an Error.
namespace skerry {

/// What dense and sparse vectors have in common.
template <class T>
class AnyVector {
 public:
  Index size() const { return distribution()->size(); }
  const SharedDistribution& distribution() const { return data_.distribution(); }

  /// The indices of this rank's entries, ascending, and a copy of their values.
  std::vector<Index> indices() const { return data_.indices(); }
  Buffer<T> values() const { return data_.values().template as<T>(); }

  /// Any rank may give any entries, and repeats are added up. A dense vector keeps its other
  /// values, and a sparse one has these alone.
  void set(std::span<const Index> indices, std::span<const T> values) {
    data_.set(indices, std::as_bytes(values));
  }
  /// The same for one entry, which all ranks name.
  void set(Index index, T value) {
    const std::size_t count = distribution()->grid().world().rank() == 0 ? 1 : 0;
    set({&index, count}, {&value, count});
  }
  template <std::same_as<VertexId> Id>
  void set(Id id, T value) = delete;  // An id is no index.

  /// The same from a matrix of one column or one row, as `read_entries` gives it.
  void set(const Entries& entries) { data_.set(entries); }

  // For the operations; not promised.
  detail::VectorData& data() { return data_; }
  const detail::VectorData& data() const { return data_; }

 protected:
  explicit AnyVector(detail::VectorData data) : data_(std::move(data)) {}
  // Through this class, a sparse vector could be moved into a dense one.
  AnyVector(AnyVector&&) noexcept = default;
  AnyVector& operator=(AnyVector&&) noexcept = default;
  ~AnyVector() = default;

 private:
  detail::VectorData data_;
};

/// A value for each index.
template <class T>
class Vector : public AnyVector<T> {
 public:
  explicit Vector(SharedDistribution distribution, T value = T{})
      : Vector(detail::VectorData::dense(std::move(distribution), detail::type_of<T>,
                                         detail::Scalar(value))) {}

  /// The caller's own `piece`, which must outlive the vector, and may be used between operations.
  /// The distribution must not be reordered. The CPU works on it in place; on OpenCL each operation
  /// copies it in or out.
  static Vector view(const SharedDistribution& distribution, std::span<T> piece) {
    return Vector(
        detail::VectorData::view(distribution, detail::type_of<T>, std::as_writable_bytes(piece)));
  }

  /// The entry that all ranks name, on all of them. It is meant for a few, since each call
  /// communicates.
  T at(Index index) const { return this->data().at(index).template get<T>(); }
  template <std::same_as<VertexId> Id>
  T at(Id id) const = delete;

  /// Takes this rank's values, in the order of its `indices`.
  void set_piece(std::span<const T> values) { this->data().set_piece(std::as_bytes(values)); }

  // For the operations; not promised.
  explicit Vector(detail::VectorData data) : AnyVector<T>(std::move(data)) {}
};

/// It starts empty, with room for all entries, so that no operation has to allocate.
template <class T>
class SparseVector : public AnyVector<T> {
 public:
  explicit SparseVector(SharedDistribution distribution)
      : AnyVector<T>(detail::VectorData::sparse(std::move(distribution), detail::type_of<T>)) {}

  /// Over all ranks.
  Index entries() const {
    return this->data().grid().world().sum(static_cast<Index>(this->data().input().count));
  }
};

}  // namespace skerry
