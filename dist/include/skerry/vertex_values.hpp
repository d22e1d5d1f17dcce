#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <ranges>
#include <vector>

#include "skerry/detail/parallel.hpp"
#include "skerry/ids.hpp"
#include "skerry/vector_types.hpp"

namespace skerry {
namespace detail {

/// Collective. A partition on the CPUs of a grid's ranks.
SharedDistribution on_cpu(const Grid& grid, const Partition& partition);

}  // namespace detail

/// A result with a value for each vertex. It is a Vector in the order of the indices, so it goes
/// into the operations on vectors as it is. It is also a range of this rank's values, which the
/// host reads in place; only a device with memory of its own copies them there, after each change.
template <class T>
class VertexValues : public Vector<T> {
 public:
  using value_type = T;
  using const_iterator = typename std::span<const T>::iterator;

  /// Collective. A copy of this rank's `values`, on the CPU. Too few or too many are an Error.
  template <std::ranges::sized_range Values>
  VertexValues(const Grid& grid, const IdTable& ids, const Partition& partition,
               const Values& values)
      : VertexValues(detail::VectorData::shown(detail::on_cpu(grid, partition), detail::type_of<T>),
                     ids) {
    this->data().require_piece_of(std::ranges::size(values));
    T* own = detail::as<T>(this->data().output().values.data());
    if constexpr (std::ranges::random_access_range<Values>) {
      detail::parallel_for(grid.threads(), std::ranges::size(values),
                           [own, first = std::ranges::begin(values)](std::size_t i) {
                             own[i] = first[static_cast<std::ptrdiff_t>(i)];
                           });
    } else {
      std::ranges::copy(values, own);
    }
  }

  /// Which vertices this rank has.
  Partition partition;
  /// Their values, by position.
  std::span<const T> piece;

  /// These are of the piece, and do not communicate.
  std::size_t size() const { return piece.size(); }
  bool empty() const { return piece.empty(); }
  const T& operator[](std::size_t position) const { return piece[position]; }
  template <std::same_as<VertexId> Id>
  void operator[](Id id) const = delete;  // An id is no position.
  const_iterator begin() const { return piece.begin(); }
  const_iterator end() const { return piece.end(); }

  const IdTable& ids() const { return ids_; }

  /// Collective. The value of a vertex that all ranks name, on all of them.
  T at(const Vertex& vertex) const { return Vector<T>::at(ids_.index_of(vertex)); }

  // For the operations; not promised.

  /// Collective. Takes data that is `shown`.
  VertexValues(detail::VectorData values, IdTable ids)
      : Vector<T>(std::move(values)),
        partition(this->distribution()->partition()),
        piece(detail::as<T>(this->data().output().values.data()), this->data().output().count),
        ids_(std::move(ids)) {
    this->data().written();
  }

  /// Collective. For no vertices.
  static VertexValues none(const Grid& grid, const IdTable& ids) {
    return {grid, ids, Partition::even(0, grid.world().size()), std::span<const T>()};
  }

 private:
  IdTable ids_;
};

template <class T>
struct VertexValue {
  Index vertex;
  T value;
};

template <class T>
concept Rankable = std::same_as<T, double> || std::same_as<T, Index>;

/// Collective. The `count` highest values above 0 on every rank, falling, with ties by index.
template <Rankable T>
std::vector<VertexValue<T>> top(const Context& context, const VertexValues<T>& values,
                                std::size_t count);

}  // namespace skerry
