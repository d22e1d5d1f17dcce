#pragma once

#include "graph/all_pairs/tiled_matrix.hpp"

namespace skerry::detail {

/// Collective. Turns weights into distances, by one of the dense variants.
ApspSummary close_matrix(TiledMatrix& matrix, ApspVariant variant);

}  // namespace skerry::detail
