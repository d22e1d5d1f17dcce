#pragma once

#include "skerry/matrix_product.hpp"

namespace skerry::detail {

/// Collective. The size of this rank's block of A·B, judged from a sample of the rows. A's columns
/// must lie as B's rows.
ProductSize estimate_block(const MatrixData& a, const MatrixData& b);

}  // namespace skerry::detail
