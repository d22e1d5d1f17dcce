#pragma once

#include "skerry/detail/block_builder.hpp"
#include "skerry/matrix.hpp"

namespace skerry::detail {

/// Collective. Sends each entry to the rank whose block holds it, and builds this rank's block.
/// `V` is the type that the values get, or NoValue if the entries have none.
template <class V>
Block<V> assemble_block(const Entries& entries, const Distribution& rows,
                        const Distribution& columns, const MatrixOptions& options, int threads);

extern template Block<NoValue> assemble_block(const Entries&, const Distribution&,
                                              const Distribution&, const MatrixOptions&, int);
extern template Block<double> assemble_block(const Entries&, const Distribution&,
                                             const Distribution&, const MatrixOptions&, int);

}  // namespace skerry::detail
