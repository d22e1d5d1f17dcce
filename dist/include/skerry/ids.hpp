#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "skerry/context.hpp"
#include "skerry/index.hpp"

namespace skerry {

/// A vertex as the input names it.
using VertexId = std::int64_t;

/// The input's own vertex ids. Index i stands for the i-th smallest id, so both have one order.
/// Copies share one table.
class IdTable {
 public:
  /// The ids first, first + 1, ... of `size` vertices.
  static IdTable numbered(Context context, Index size, VertexId first);

  const Context& context() const { return context_; }
  Index size() const { return size_; }

  /// Collective. The index of a vertex that all ranks name, or an Error if there is none.
  Index find(VertexId id) const;
  Index find(std::string_view text) const;

  /// Collective. The ids of any indices; `unreached` stays as it is.
  std::vector<VertexId> ids_of(std::span<const Index> indices) const;

 private:
  IdTable(Context context, Index size, VertexId first);

  Context context_;
  Index size_;
  VertexId first_;
};

}  // namespace skerry
