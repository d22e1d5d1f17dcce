#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "skerry/context.hpp"
#include "skerry/detail/io/file.hpp"

namespace skerry::detail {

/// One file of an input.
struct Part {
  Source source;
  std::uint64_t bytes = 0;
  bool is_packed = false;
  bool lists_vertices = false;  ///< The `.v` that goes with a `.e`.
  bool is_undirected = false;   ///< By the `.properties` that go with a `.e`.
};

/// Collective. The files that a path, a folder or a glob stands for, in the order of their names,
/// with numbers by value. The first holds some text, unless none does.
std::vector<Part> list_parts(const Context& context, const Source& input);

}  // namespace skerry::detail
