#pragma once

#include "skerry/arrays.hpp"
#include "skerry/detail/matrix_data.hpp"

namespace skerry::detail {

/// The square matrix of a single rank's rows in their own order, whose block is a plain copy of the
/// arrays. Null unless they are sound, fit one shard, and have each row's columns strictly rising.
template <class I>
std::shared_ptr<MatrixData> copied_matrix(const Grid& grid, CsrView<I> csr, MatrixOptions options);

}  // namespace skerry::detail
