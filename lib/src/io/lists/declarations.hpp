#pragma once

#include <optional>

#include "io/head.hpp"

namespace skerry::detail {

/// What the comments above a list say of it.
struct Declarations {
  std::optional<bool> undirected{};
  std::optional<Claim> claim{};
  bool konect = false;
  bool bipartite = false;
  bool named = false;
};

/// Those above the line `end`.
Declarations read_declarations(const TextHead& head, std::size_t end);

}  // namespace skerry::detail
