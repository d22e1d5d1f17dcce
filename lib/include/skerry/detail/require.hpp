#pragma once

#include <string>
#include <string_view>

#include "skerry/error.hpp"
#include "skerry/index.hpp"

namespace skerry::detail {

/// Throws an Error of bad input unless something holds.
inline void require(bool holds, std::string_view otherwise) {
  if (!holds) throw Error(Fault::bad_input, std::string(otherwise));
}

inline void require_vertex(Index index, Index vertices) {
  if (index >= 0 && index < vertices) return;
  throw Error(Fault::bad_input, "there is no vertex with index " + std::to_string(index) +
                                    " in a graph of " + std::to_string(vertices));
}

}  // namespace skerry::detail
