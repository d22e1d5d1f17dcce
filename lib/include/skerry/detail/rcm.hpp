#pragma once

#include "skerry/detail/pattern.hpp"

namespace skerry::detail {

/// The first `size` rows of a symmetric pattern of one piece, in reverse Cuthill-McKee order, which
/// brings the entries near to the diagonal.
Buffer<LocalIndex> reverse_cuthill_mckee(const Pattern& pattern, std::size_t size);

}  // namespace skerry::detail
