#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "skerry/context.hpp"
#include "skerry/index.hpp"
#include "skerry/partition.hpp"
#include "skerry/vertex.hpp"

namespace skerry {

namespace detail {
struct IdPiece;
}

/// The input's own vertex ids or names. Index i stands for the i-th smallest id, or the i-th name
/// in byte order. The table is spread over the ranks, and copies share it. A call communicates only
/// where it says so.
class IdTable {
 public:
  /// The ids first, first + 1, ... of `size` vertices.
  static IdTable numbered(Context context, Index size, std::int64_t first);

  const Context& context() const { return context_; }
  Index size() const { return size_; }
  bool has_names() const;

  /// Collective. The index of a vertex that all ranks name, or an Error if there is none.
  Index find(VertexId vertex) const;
  Index find(const VertexName& vertex) const;
  Index index_of(const Vertex& vertex) const;

  /// Collective. The ids of any indices; `unreached` stays as it is. An Error if there are names.
  std::vector<VertexId> ids_of(std::span<const Index> indices) const;
  /// Collective. Those of this rank's piece of a partition, by position.
  std::vector<VertexId> ids_of(const Partition& partition) const;
  /// Collective. Any indices as text, for ids and names alike.
  std::vector<std::string> labels_of(std::span<const Index> indices) const;
  /// Collective. The same for one.
  std::string label_of(Index index) const { return labels_of({&index, 1}).front(); }
  template <std::same_as<VertexId> Id>
  std::string label_of(Id id) const = delete;  // An id is no index.

  // For the readers and writers; not promised.
  IdTable(Context context, std::shared_ptr<const detail::IdPiece> piece);
  /// The ids of a list, which happen to be consecutive.
  static IdTable listed(Context context, Index size, std::int64_t first);
  /// Null if the ids are consecutive from `first()`.
  const detail::IdPiece* piece() const { return piece_.get(); }
  std::int64_t first() const { return first_; }
  /// Collective. Whether both list ids or names of their own, as edge lists do, and not the same.
  bool contradicts(const IdTable& other) const;
  /// Collective. The lengths of the names that `text` starts with, ascending.
  std::vector<std::size_t> leading_names(std::string_view text) const;

 private:
  IdTable(Context context, Index size, std::int64_t first);

  Context context_;
  Index size_;
  std::int64_t first_ = 0;
  bool is_listed_ = false;
  std::shared_ptr<const detail::IdPiece> piece_;
};

}  // namespace skerry
