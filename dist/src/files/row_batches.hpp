#pragma once

#include <functional>

#include "skerry/detail/matrix_data.hpp"

namespace skerry::detail {

/// Collective. Makes the rows [first, end) of a matrix. It may throw an Error of resources rather
/// than give a rank more than `room` entries.
using MakeRows = std::function<MatrixData(Index first, Index end, std::size_t room)>;

/// Collective. Writes a matrix of about so many `entries` as Matrix Market, and returns their true
/// number. Since that comes first in the file, each batch of rows is made twice.
Index write_in_batches(const Context& context, Index rows, Index columns, double entries,
                       const MakeRows& make, const std::string& path);

}  // namespace skerry::detail
