#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "skerry/context.hpp"

namespace skerry::detail {

/// One file of an input.
struct Part {
  std::string path;
  std::uint64_t bytes = 0;
  bool lists_vertices = false;  ///< The `.v` that goes with a `.e`.
};

/// Collective. The files that a path, a folder or a glob stands for, in the order of their names,
/// with numbers by value. The first holds some text, unless none does.
std::vector<Part> list_parts(const Context& context, const std::string& input);

}  // namespace skerry::detail
