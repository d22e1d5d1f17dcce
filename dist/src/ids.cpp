#include "skerry/ids.hpp"

#include <fmt/core.h>

#include <limits>

#include "skerry/error.hpp"
#include "skerry/text.hpp"

namespace skerry {

IdTable::IdTable(Context context, Index size, VertexId first)
    : context_(std::move(context)), size_(size), first_(first) {}

IdTable IdTable::numbered(Context context, Index size, VertexId first) {
  return {std::move(context), size, first};
}

Index IdTable::find(VertexId id) const {
  if (id >= first_ && id - first_ < size_) return id - first_;
  throw Error(Fault::bad_input, fmt::format("there is no vertex {}; the ids run from {} to {}", id,
                                            first_, first_ + size_ - 1));
}

Index IdTable::find(std::string_view text) const {
  using Limits = std::numeric_limits<VertexId>;
  return find(parse_integer("a vertex", text, Limits::min(), Limits::max()));
}

std::vector<VertexId> IdTable::ids_of(std::span<const Index> indices) const {
  std::vector<VertexId> ids;
  ids.reserve(indices.size());
  for (const Index index : indices) ids.push_back(index == unreached ? unreached : first_ + index);
  return ids;
}

}  // namespace skerry
