#pragma once

#include "skerry/search_tree.hpp"

namespace skerry::detail {

/// Of the arithmetic in which some distances were found.
struct PathRounding {
  explicit PathRounding(const SearchTree<>& tree)
      : epsilon(tree.single_precision ? 0x1p-23 : 0x1p-52),
        least(tree.single_precision ? 0x1p-126 : 0) {}

  double epsilon;
  double least;  ///< What a device may have flushed to zero.
};

}  // namespace skerry::detail
