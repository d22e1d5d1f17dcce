#pragma once

#include "skerry/detail/tuple_kernels.hpp"
#include "skerry/entries.hpp"
#include "skerry/partition.hpp"

namespace skerry::detail {

enum class Loops { counted, ignored };

/// Collective. How often the tuples name each index of this rank's piece, up to about 2^31.
Buffer<LocalIndex> count_degrees(const Entries& entries, const Partition& partition, Ends ends,
                                 int threads, Loops loops = Loops::counted);

}  // namespace skerry::detail
