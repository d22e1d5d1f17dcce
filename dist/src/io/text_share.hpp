#pragma once

#include <vector>

#include "io/parts.hpp"
#include "skerry/detail/io/records.hpp"

namespace skerry::detail {

/// What one rank has parsed of an input, and what all have counted.
struct TextShare {
  Records records;
  Tally total;                        ///< Over all ranks, without the vertex lists.
  std::uint64_t claimed = 0;          ///< By all the parts' heads.
  std::uint64_t listed_vertices = 0;  ///< In the vertex lists.
};

/// Collective. Lays the parts end to end, and gives each rank an equal range of their bytes.
/// `layout` is that of the first part.
TextShare parse_share(const Context& context, const std::vector<Part>& parts, const Layout& layout,
                      const ReadOptions& options);

}  // namespace skerry::detail
