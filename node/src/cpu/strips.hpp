#pragma once

#include <limits>
#include <vector>

#include "skerry/detail/product_kernels.hpp"

// The CPU cuts a submatrix into strips of rows. One thread lays out a strip and multiplies it.
namespace skerry::detail::cpu {

inline constexpr LocalIndex slice_lanes = 8;

/// Some rows of one portion.
struct Cut {
  const Portion* portion;
  Extent rows;

  LocalIndex first_row() const { return portion->first_row + static_cast<LocalIndex>(rows.offset); }
  Rows view() const { return portion->rows().part(rows); }
};

/// About `parts` strips of equal work, whose heights are multiples of `granule` up to `tallest`.
std::vector<Cut> cut_rows(const Submatrix& matrix, std::size_t parts, std::size_t granule,
                          std::size_t tallest = std::numeric_limits<LocalIndex>::max());

/// The threads that a product with this submatrix is worth.
int threads_for_product(const Submatrix& matrix, int threads);

/// More strips than threads let a thread that is held up do less. A matrix that may stay in the
/// threads' own caches gets one for each.
std::size_t strips_for(const Submatrix& matrix, int threads);

/// Lays out rows of a portion as `csr`, `csr5`, `bitmask`, `diagonals` or `sliced`.
Laid lay_out(const Portion& portion, const Rows& rows, ProductVariant variant,
             const ProductSetup& setup);

/// Whichever of `csr`, `bitmask` and `diagonals` should be fastest for rows and their mirror image.
ProductVariant cheapest_mirrored(const Rows& rows, const ProductSetup& setup);

}  // namespace skerry::detail::cpu
